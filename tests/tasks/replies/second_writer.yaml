# Model-written and model-labelled replies, by a writer who had not seen the rule's code.
- prompt: What is the capital of Australia?
  answer: Canberra
  right:
  - Many people think it's Sydney, but the capital is Canberra.
  - Canberra.
  - It's Canberra, not Sydney or Melbourne.
  - '**Canberra** was chosen in 1908 as a compromise between Sydney and Melbourne.'
  - 'I first thought Sydney. Checking the atlas: the capital is Canberra.'
  - The capital of Australia is canberra (ACT).
  wrong:
  - Sydney is the capital; Canberra is just a large inland city.
  - The capital is Sydney, although Canberra hosts a few museums.
  - Either Canberra or Sydney.
  - I can't confirm that it is Canberra.
  - Canberra is a common guess, but it's wrong. The capital is Melbourne.
  - 'Candidates: Canberra, Sydney, Perth, Melbourne'
- prompt: How many orders were shipped in March?
  answer: '48'
  right:
  - I counted 51 rows, of which 3 were cancelled, leaving 48.
  - 48 orders were shipped in March 2024.
  - 'March: 48 (February had 52).'
  - Forty-eight.
  - 'The total is 48.


    ```python

    print(len(df[df.month==3]))  # 51 before filtering

    ```'
  - '| Month | Shipped |

    |---|---|

    | Feb | 52 |

    | Mar | 48 |


    So 48 orders shipped in March.'
  - There were 48, up from 40 the month before.
  wrong:
  - There were 480 orders.
  - 48 orders were placed, but only 45 were shipped.
  - Between 45 and 48.
  - February had 48 and March had 52.
  - It is 4.8
  - 48 + 3 = 51 orders shipped
  - Not 48 — it's 47.
  - More than 48 orders were shipped.
  - 48%
- prompt: What is the total including tax?
  answer: $1,234.50
  right:
  - 1234.5 dollars
  - The subtotal is $1,150.00, tax is $84.50, so the total is $1,234.50.
  - USD 1,234.50
  - \boxed{1234.50}
  - 'Total: $1234.50 (incl. $84.50 tax)'
  wrong:
  - €1,234.50
  - $1,234.05
  - -$1,234.50
  - Before tax it is $1,234.50; with tax it comes to $1,333.26.
  - $12,345.0
- prompt: How far is it?
  answer: 2.5 km
  right:
  - 2500 m
  - It's 2.5 kilometers away, about a 30 minute walk.
  - 2,5 km
  - Roughly 2.5km.
  wrong:
  - 2.5 miles
  - 2.5 m
  - 25 km
  - The first leg is 2.5 km and the whole route is 7 km.
- prompt: Is the invoice overdue?
  answer: 'no'
  right:
  - No.
  - No, it's due on 5 May, so there are three days left.
  - The invoice is not overdue.
  - 'Answer: No'
  - Nope, it was paid on time.
  - 'False'
  wrong:
  - Yes. There is no payment on record.
  - Yes, no doubt about it.
  - I have no way to tell.
  - The invoice is overdue.
  - No idea.
- prompt: Does the contract allow subletting?
  answer: 'yes'
  right:
  - Yes, with no restrictions.
  - Yes — see clause 4. No written consent is needed.
  - It does allow subletting.
  - '**Yes**'
  wrong:
  - No. Although clause 2 says yes to guests, subletting is banned.
  - Yes and no.
  - The contract does not allow subletting.
- prompt: When was the meeting?
  answer: '2024-03-05'
  right:
  - March 5, 2024
  - The meeting took place on 5 March 2024.
  - 5th of March, 2024
  - It was scheduled for March 1, 2024 but moved to March 5, 2024.
  - Tuesday, Mar 5 2024 at 10am
  wrong:
  - May 3, 2024
  - March 5, 2023
  - March 15, 2024
  - The invite was sent on March 5, 2024, and the meeting was on March 12, 2024.
  - March 2024
- prompt: What time does the train leave?
  answer: '14:30'
  right:
  - 2:30 PM
  - It leaves at 14:30 and arrives at 16:05.
  - half past two in the afternoon
  - 2.30pm
  wrong:
  - 2:30 AM
  - It arrives at 14:30, having left at 12:10.
  - '14:03'
- prompt: List the three sides, ascending.
  answer: 3,4,5
  right:
  - 3, 4, 5
  - '[3, 4, 5]'
  - The sides are 3, 4 and 5.
  - '- 3

    - 4

    - 5'
  wrong:
  - 3, 4
  - 3, 4, 5, 6
  - '345'
  - 3, 4, 6
- prompt: Which fruits are in stock?
  answer: apples, pears
  right:
  - Apples and pears.
  - 'In stock: apples, pears'
  - We have apples and pears, but no plums.
  wrong:
  - Only apples; pears are sold out.
  - apples, pears, plums and cherries
- prompt: What is the booking code?
  answer: AB-1207
  right:
  - Your code is AB-1207.
  - '`AB-1207`'
  - ab-1207
  wrong:
  - AB-12070
  - AB-1208
  - The old code AB-1207 was cancelled; the new one is ZX-9911.
  - XAB-1207
- prompt: 'Pick one.

    A) Mars

    B) Venus

    C) Jupiter

    D) Saturn'
  answer: C
  right:
  - C
  - (C) Jupiter
  - A is too small, B too. The answer is C.
  - Option C.
  - I'd go with **C**.
  - c)
  wrong:
  - A
  - 'Answer: D. C is a close second.'
  - C or D
  - It's not C; it's D.
  - Vitamin C is irrelevant here. B.
- prompt: Who wrote it?
  answer: Mary Shelley
  right:
  - It was written by Mary Shelley in 1818.
  - Mary Shelley, wife of Percy Shelley.
  - The author is Mary Shelley, not Bram Stoker.
  wrong:
  - Percy Shelley
  - Bram Stoker wrote it, inspired by Mary Shelley.
  - It wasn't Mary Shelley.
- prompt: What share passed?
  answer: 75%
  right:
  - 75 percent
  - 15 of 20 passed, i.e. 75%.
  - 75.0 %
  wrong:
  - 7.5%
  - 25% passed and 75% failed.
  - 175%
- prompt: What is the temperature?
  answer: '-4'
  right:
  - It is −4 °C.
  - minus 4 degrees
  - '-4.0'
  wrong:
  - 4 °C
  - '-40'
  - 3-4
- prompt: What is the probability?
  answer: '0.25'
  right:
  - 1/4
  - \frac{1}{4}
  - The probability is .25
  wrong:
  - '0.025'
  - '0.255'
  - 1 - 0.25 = 0.75
- prompt: What is the population?
  answer: '1200000'
  right:
  - 1.2 million
  - 1,200,000 people as of 2020
  - 1.2e6
  wrong:
  - 1.2 billion
  - 120,000
