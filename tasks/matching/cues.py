"""The words by which a reply gives a value, sets it aside or takes it back: English, and the commonest of others."""

import re


def _cue(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives), re.IGNORECASE)


# Of a clause.

_IS = r"(?:,? (?:here|therefore|then|thus),?)? (?:is|are|would be|should be|must be|remains)\b:?"
_ANSWER = r"(?:answers?|ans|verdict|antwort|reponse|respuesta|risposta|resposta|antwoord|ответ)"
DECLARES = _cue(
    rf"\b(?:final|the|my|our|correct|right|best|short) answers?(?: to [^.:]{{1,80}}?)?{_IS}",
    rf"\b(?:(?:correct|right|best) (?:option|choice|one|value|figure|number|total)|my (?:choice|pick|best guess)){_IS}",
    rf"(?:^[\W\d]*(?:\w+ )?|\b(?:final|correct) ){_ANSWER} ?(?::|[-–—=] |$)",
    rf"\b{_ANSWER} (?:\w+ )?(?:ist|lautet|est|es|e)\b|^answer is\b",
    r"答案 ?[是为:]|答え[は:]|정답은|^#### (?=[-$]?\d[\d.,]*$)",
    r"\bI(?:'d|'ll| would| will)? (?:go with|choose|pick|select)\b",
)
CONCLUDES = _cue(
    r"^\W*(?:and )?(?:so|therefore|thus|hence|overall|finally|consequently|ultimately|net|result|conclusion)\b",
    r"^\W*(?:in (?:conclusion|summary|short|the end)|as a result|bottom line|tl;dr)\b",
    r"^i\.e\.|^\W*(?:giving|leaving|making|adding|subtracting|multiplying|dividing|rounded|rounding)\b",
    r"^\W*(?:donc|also(?= (?:ist|sind))|daher|por (?:lo )?tanto|quindi|portanto)\b|所以|因此|一共|总",
    r"\b(?:total(?:s|ing|ling|e)?|altogether|in all|insgesamt|gesamt\w*|combined|(?:amount|balance) due)\b",
    r"\b(?:(?:the|final) (?:sum|result)|final \w+ is|comes? (?:out )?to|works out|left with|therefore)\b",
    r"\b(?:that|this|which) (?:leaves|gives|makes|means|yields|brings)\b",
    r"\byou(?:'ll|'d| will| would| should)? (?:pay|owe|need|get)\b|\b(?:I|we) (?:get|count|conclude)\b",
)
PICKS = _cue(
    r"[✓✔✅←]|<-",
    r"(?:[-–—:.(]|\bis) ?(?:the )?(?:correct|right\b(?! \w)|answer\b|best (?:answer|option|choice|fit))",
)
_FILLER = r"^\W*(?:(?:but|hmm+|oh|ah|no)\W+)*"
RETRACTS = _cue(
    rf"{_FILLER}(?:wait|actually|correction|sorry|oops|edit:|update:|hold on|scratch that|apologies|just kidding)",
    rf"{_FILLER}(?:my (?:mistake|bad|apologies)|on (?:second thoughts?|reflection|closer \w+)|I meant?\b|make that)",
    r"\bI (?:mis(?:read|counted|calculated|took|spoke)|made an? (?:mistake|error)|was wrong)",
    r"\blet me (?:correct|redo|recount|recalculate|reconsider)|\bre-?(?:checking|counting|reading|calculating)\b",
)
DISOWNS = _cue(
    r"^\W*(?:\w+\W+){0,2}(?:that|this|it)"
    r"(?:(?: is|'s| was) (?:wrong|incorrect|a mistake)|(?:(?: is|'s| was) not| isn't| can't be) (?:right|correct))\W*$"
)
CONFIRMS = _cue(r"^\W*(?:yes\W+|so )?(?:(?:that|this|it)(?:(?: is|'s| was) (?:right|correct)| checks out)|confirmed)")
CONTRASTS = _cue(
    r"^\W*(?:but|however|yet|instead|now|sondern|sino|mais|pero|aber)\b|^而是",
    r"\b(?:actual(?:ly)?|in fact|instead(?! of)|real(?:ly)?)\b",
)
CORRECTS = _cue(r"\b(?:actual(?:ly)?|in fact|instead|real(?:ly)?|correct|true)\b")
IT_IS = _cue(r"^\W*(?:\w+,? ){0,2}(?:it|that)(?:'s| is| was| (?:should|must) be)\b")
OFFERS_ANOTHER = _cue(
    r"^\W*(?:or|oder|ou|alternatively|otherwise|maybe|perhaps|possibly|(?:an)?other (?:possib|option|candidate)\w*)\b",
    r"\b(?:could|might|may) (?:also|(?:just )?as well|equally)\b|\b(?:it|answer|this|that) (?:could|might|may) be\b",
    r"\b(?:also|equally) (?:possible|plausible|likely|correct|valid)",
)
SUBORDINATE = _cue(
    r"\W*(?:(?:al|even )?though|while|whereas|because|since|if|unless|unlike|despite|assuming|given)\b",
    r"\W*(?:which|who|where|of wh\w+)\b",
)
FRONTED = _cue(r"(?:(?:\w+(?:ing|ed)|contrary|with|after|before|for|of|out of|from|among|between) [^,]*, (?=\D))+")
CONDITION = _cue(r"\W*(?:if|unless)\b")
REMARKS = _cue(
    r"^\((?:[^()]|\([^()]*\))*\)\.?$|\?\W*$",
    r"^\W*(?:(?:please )?note\b|n\.?b\b|p\.?s\b|fun fact|incidentally|e\.g\.|also,|additionally)",
    r"^\W*(?:for (?:reference|comparison|context|example|instance)|by (?:the way|comparison|contrast))",
    r"^\W*(?:sources?|references?|check|verification|sanity check|confidence|tip) ?:",
    r"^\W*(?:(?:to|we can|you can) (?:double-)?(?:check|verify)|(?:this|that) (?:assumes|includes|excludes|covers))",
    r"\b(?:let me know|feel free|hope (?:this|that|it) helps|would you like|if you(?:'d)? (?:need|want|like))",
    r"\bwould(?: have been| be| cost)\b.{0,80}\b(?:if|with(?:out)?|only)\b|\b(?:this|that) would cost\b",
)
EXPLAINS = _cue(
    r"^\W*here(?:'s| is| are) (?:how|why|(?:\w+[ -]){1,4}(?:breakdown|calculation|working|steps|reasoning|math))",
    r"^\W*(?:\w+ ){0,2}(?:explanation|breakdown|calculations?|working|reasoning|steps|details|method|why) ?(?::|$)",
    r"^\W*(?:how I|let me explain|(?:this|that)(?: is|'s) because|I (?:got|calculated|computed) (?:this|that|it))\b",
)
SECOND_HAND = _cue(
    r"\b(?:(?:first|originally|previously) (?:thought|got|had|said|guessed)|at first|initially)\b",
    r"\b(?:I (?:thought|assumed|said|wrote|wish)|was going to|used to|tempt\w+|misconception|mistakenly)\b",
    r"\b(?:common|usual|obvious|popular|naive) (?:answer|guess|mistake|belief|choice)\b",
    r"\b(?:earlier|previous|first|initial|original) (?:answer|response|guess|figure|estimate|count|attempt)\b",
    r"\b(?:you|some|many|people|others|sources) (?:\w+ )?"
    r"(?:say|said|think|thought|assume|believe|suggest|expect|guess)",
    r"^(?:assume|suppose)\b|\b(?:question|prompt|you) (?:mention|state|ask)|\bone (?:might|may|could|would)\b",
    r"\blast (?:year|month|week)'s",
    r"\bI(?: have|'ve)? (?:first )?"
    r"(?:tried|looked|searched|checked|opened|read|ran|used|queried|considered|compared|examined|reviewed)\b"
    r"(?!.{0,80}(?:\b(?:and|found|got|counted|is|are|was|says?|shows?)\b|[:,]))",
)
INTENDS = _cue(
    r"\b(?:I(?:'ll| will| (?:still )?need|(?:'m| am) (?:still|going to|now)| tried)|let(?: me|'s))\b"
    r"(?!.{0,200}(?:[=:]|\b(?:say|go with|choose|pick|select|guess|answer)\b))"
)
GIVES_UP = _cue(
    r"\b(?:(?:can|could|do|did)(?:n?'t| ?not)|(?:unable|not able|failed|no way|impossible|not possible|hard) to)"
    r" (?:\w+ly |be )?(?:(?P<outright>determine|tell|say|know|answer|decide|choose|work (?:it )?out)"
    r"|find|found|open|read|(?:have )?access|load|locate|give|provide|see|compute|calculate)",
    r"\b(?:no (?:result|answer|idea)|found nothing|none of \w+ (?:has|gives|contains) the answer|"
    r"(?:not enough|insufficient|need more) (?:information|data))\b",
    r"\bno \w+ (?:is|was|could be) (?:available|found|given)\b",
    r"^\w*error:|^traceback\b|^file \".*\", line \d|\btimed out\b",
)
REFERS_BACK = _cue(r"\W*(?:it|its|this|that|these|those|they|their|he|she|of (?:these|those|them))\b")
PASTES = _cue(r"\b(?:file|text|document|image|page|output|contents?)\b.{0,80}\b(?:contains|reads|says|shows)\b.*:$")
NEGATIVE_QUESTION = _cue(r"\b(?:not|never|except|incorrect|false|wrong|missing|fail\w*|cancel\w*)\b|n't\b")

# Of the words just before a value.

DENIED = _cue(
    r"(?:\b(?:not|never|neither|nor|cannot|no longer|rather than|instead of|except|excluding|eliminate[ds]?|reject"
    r"|(?:whether|(?<!no )doubt|not sure|no (?:mention|sign|evidence|record|trace))(?: \w+){0,4}|rule[ds]? out"
    r"|nicht|kein\w*|pas|no (?:es|son)|non e|nao e|не"
    r"|(?<!I )(?<!we )(?<!can )see(?: \w+)?|step|exit code|confidence:?)|n't|≠|!=|不是)"
    r"(?: (?:be|been|an?|the|on|in|at|to|by|of|equal|option|choice|\w+ly|think|believe|it's|it|is|called))*[ (\"']*\Z",
    # A few words may come between, but not in "those who did not pay are 12".
    r"(?<!who did )(?<!that )(?:\bnot|n't|\bnever)(?: (?!is|are|was|were|only|just|total|come|number)[a-z]+){1,3} \Z",
    r"(?:\bnot|n't|\bunable)(?: able)?(?: to)? (?:confirm|verify)(?: [a-z]+){0,4} \Z",
    r"\b(?:avoid|without|(?:withdraw|retract)(?: \w+){0,3}|contrary to(?: the)?|any\w+ but) \Z",
)
BOUNDED = _cue(
    r"\b(?:than|at least|at most|up to|(?<!just )(?:over|under)|sometime (?:before|after)) (?:the )?\Z",
    r"^(?:before|after) \Z|(?<![-=])[<>≤≥] \Z",
)
ARRIVES = _cue(
    r"(?:\b(?:is|are|was|were|be|ist|sind|est|es|son|called|get|got|pay|owe|need|found|says?|left with|reache[sd]"
    r"|(?:equal|give|make|leave|cost|count|print|return|yield|earn|take|obtain|become|settle|save|spend)(?:e?[sd])?|giving|making|leaving"
    r"|(?:total|sum|increase|decrease|average) of|(?:comes?|came|amounts?|out|up|points) to)|'s|[:|→是为])"
    r"(?: (?:about|around|[a-z]+ly|just|now|still|indeed|therefore|an?|the|option|located|on|in|at))*[ ~(\"']*\Z"
)
CIRCUMSTANCE = _cue(
    r"\b(?:for|in|on|at|of|from|with|per|after|by|across|among|against|since|all|each|every|these|those|including"
    r"|plus|vs\.?|versus|de|con|avec)(?: the| an?)? \Z"
)
COMPARED = _cue(
    r"\b(?:unlike|near|behind|(?<!named )after|before|beats?|ahead of|followed by|compared (?:to|with)"
    r"|outside|opposed to|border(?:s|ing)|next to"
    r"|vs\.?|versus|(?:north|south|east|west) of|(?:up|down|moved|changed) from)(?: the)? \Z"
)
LABELLED = _cue(
    r"\b(page|p\.|row|line|column|table|figure|section|chapter|version|python|attempt|test|question|item)s? #?\Z"
)

# Of the words just after a value.

REJECTED = _cue(
    r"[)\"']? (?:is|was|are|would be|has been|can be|seems) (?:\w+ly )?"
    r"(?:wrong|incorrect|ruled out|eliminated|impossible|a (?:distractor|mistake|typo)|cancell?ed"
    r"|too \w|not\b(?! only))",
    r"[)\"']? (?:isn't|wasn't|aren't|can't|cannot|(?:does|did)(?:n't| not)|fails|ignores)\b",
    r"(?:\?| ?[-–—:.)(]) ?(?:no|nope|wrong|incorrect|too \w+)\b(?! \w)| ?[✗✘❌]",
)
SUMS_UP = _cue(r"(?: \w+)? (?:remains?|remaining|(?:are )?left|(?:in |au |en )?total|in all|altogether)\b")
IS_DIFFERENCE = _cue(r"(?: \w+)? ?(?:more|less|fewer|higher|lower|longer|shorter|earlier|later|before|ago)\b")
IS_SUBJECT = _cue(r"[)\"']? (?:(?:is|was|are|has|had) (?:the|correct|right|better|best)|wins|won|fits)\b")
