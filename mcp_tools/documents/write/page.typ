// Lays out the blocks of document.json. The text is only ever data, so nothing in it can run as Typst code.
#let data = json("document.json")
#let (accent, tint, rule, link-colour) = data.colours.map(rgb)
#let scripts = ("Devanagari", "Bengali", "Tamil", "Telugu", "Thai", "Lao", "Khmer", "Myanmar", "CJK " + data.cjk)
#let fallbacks = scripts.map(script => "Noto Sans " + script)

#set document(title: data.title, date: none)
#set page(paper: "a4", flipped: data.landscape, margin: 2.2cm, numbering: "1")
#set text(font: ("DejaVu Sans", ..fallbacks), size: 9.5pt)
#set par(leading: 0.7em, spacing: 1.3em)
#show heading: set text(fill: accent)
#show heading: set block(above: 1.5em, below: 0.9em)
#show heading.where(level: 1): set text(size: 17pt)
#show heading.where(level: 2): set text(size: 13pt)
#show heading.where(level: 3): set text(size: 11pt)
// The East Asian font has one weight, so an outline stands in for its bold. In small type that would blot.
#show heading: it => {
  show regex("[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]+"): set text(stroke: 0.025em + accent)
  it
}
#show link: set text(fill: link-colour)
#show raw: set text(font: ("DejaVu Sans Mono", "DejaVu Sans", ..fallbacks), size: 1.15em)

// A word wider than its column or the page would otherwise run over the edge.
#let breakable(body, longest: 60) = {
  show regex("[!-~]{" + str(longest) + ",}"): word => word.text.clusters().map(box).join()
  body
}

#let span(it) = {
  let body = if it.code { raw(it.text) } else { it.text }
  if it.bold { body = strong(body) }
  if it.italic { body = emph(body) }
  if it.struck { body = strike(body) }
  if it.link != none { body = link(it.link, body) }
  [#body]
}

#let paragraph(it) = {
  set text(dir: if it.rtl { rtl } else { ltr })
  let body = [#it.spans.map(span).join()]
  if it.heading > 0 { body = heading(level: it.heading, body) }
  if it.quoted {
    body = block(width: 100%, inset: (x: 1em, y: 0.4em), stroke: (left: 2pt + rule), body)
  }
  if it.depth == 0 {
    block(width: 100%, sticky: it.heading > 0, above: if it.heading > 0 { 2em } else { 1.3em }, below: 1.3em, body)
  } else {
    let marker = if it.marker == "bullet" [•] else if it.marker != none [#it.marker.]
    block(spacing: 0.9em, grid(columns: (it.depth * 2em, 1fr), column-gutter: 0.6em, align(end, marker), body))
  }
}

#let data-table(it) = layout(room => {
  let size = calc.clamp(room.width.pt() / it.narrowest / 0.68, 5, 9) * 1pt
  set text(size: size)
  let cells(row) = row.zip(it.shares).map(((cell, share)) => {
    let fits = int((room.width * share - size) / size / 0.6)
    breakable(paragraph(cell), longest: calc.clamp(fits + 1, 2, 60))
  })
  table(
    columns: it.shares.map(share => share * 1fr),
    align: it.alignments.map(side => (left: start, center: center, right: right).at(side)),
    inset: (x: 0.5em, y: 0.6em),
    stroke: 0.5pt + rule,
    fill: (_, row) => if row == 0 { tint },
    table.header(..cells(it.rows.first())),
    ..it.rows.slice(1).map(cells).flatten(),
  )
})

#for it in data.blocks {
  if it.kind == "paragraph" {
    breakable(paragraph(it))
  } else if it.kind == "table" {
    block(spacing: 1.3em, data-table(it))
  } else if it.kind == "code" {
    breakable(block(width: 100%, fill: luma(245), inset: 0.8em, raw(it.text, block: true)))
  } else if it.kind == "picture" {
    figure(image(it.file, width: it.width * 1pt), caption: it.caption, numbering: none)
  } else {
    line(length: 100%, stroke: 0.5pt + rule)
  }
}
