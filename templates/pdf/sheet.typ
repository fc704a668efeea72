// A page for each weapon.
#import "common.typ": *

#let gutter = 20pt

#let is-long(figure) = figure.label.len() + figure.text.len() > 34

// Labels and values in three columns. Long ones come last, a line each.
#let pairs(figures) = {
  let pair(figure, ..span) = grid.cell(
    ..span,
    stroke: (bottom: (paint: luma(150), thickness: 0.4pt, dash: "dotted")),
    text(muted, prose(figure.label)) + " " + h(1fr) + prose(figure.text),
  )
  let short = figures.filter(it => not is-long(it)).map(pair)
  grid(
    columns: (1fr,) * 3, column-gutter: gutter, inset: (y: 3.6pt),
    ..short, ..(none,) * calc.rem-euclid(-short.len(), 3),
    ..figures.filter(is-long).map(it => pair(it, colspan: 3)),
  )
}

#let chart(ranges) = {
  set text(8.5pt)
  let bar(from, to, ..style) = place(dx: from * 100%, dy: 3pt, rect(width: (to - from) * 100%, height: 7.5pt, ..style))
  let plot(line) = block(width: 100%, height: 13.5pt, {
    for tick in ranges.ticks { place(dx: tick.at * 100%, std.line(angle: 90deg, length: 100%, stroke: hairline)) }
    bar(line.start, line.end, fill: tint, stroke: 0.5pt + accent)
    bar(line.start, line.half, fill: accent)
  })
  let axis = block(width: 100%, height: 10pt, for tick in ranges.ticks {
    place(dx: tick.at * 100% - 30pt, dy: 3pt, box(width: 60pt, align(center, text(7pt, muted, tick.text))))
  })
  let named = ranges.bars.any(line => line.name != "")
  grid(
    columns: (auto, 1fr, auto),
    column-gutter: (if named { 6pt } else { 2pt }, 10pt),
    align: (left + horizon, left, right + horizon),
    ..ranges.bars.map(line => (text(weight: "semibold", line.name), plot(line), line.text)).flatten(),
    none, axis, none,
  )
  let swatch(fill) = box(width: 9pt, height: 5pt, fill: fill, stroke: 0.5pt + accent)
  if ranges.fades { text(7.5pt, muted)[#swatch(accent) To 1/2D #h(1em) #swatch(tint) To Max] }
}

#let aids(sheet) = {
  let width = (text-width - gutter) / 2
  let panels = ()
  if sheet.ranges != none { panels.push(rubric("Range", aside: sheet.ranges.unit) + chart(sheet.ranges)) }
  if sheet.damage != none {
    panels.push({
      rubric("Damage reference")
      stat-table(sheet.damage, width: width, size: 8.5pt)
      text(7.5pt, muted)[For the first dice listed, with any armor divisor; see also the notes.]
    })
  }
  if panels != () { block(above: 15pt, grid(columns: (1fr, 1fr), column-gutter: gutter, ..panels)) }
}

#let stats(sheet, width) = {
  block(above: 10pt, below: 5pt, stat-table(sheet.table, width: width))
  for details in sheet.details.filter(it => it.rounds == "") {
    block(above: 5pt, below: 9pt, pairs(details.figures))
  }
  let half = (width - gutter) / 2
  let panel(data, width) = rubric(data.title) + stat-table(data, width: width, size: 9pt)
  for row in paired((sheet.by_line, ..sheet.tables).filter(it => it != none), half, 9pt) {
    if row.len() == 1 {
      // A narrow table would be hard to read across the whole page.
      let own = if fitting(row.first().columns, half, 9pt) < 9pt { width } else { half }
      block(width: own, above: 15pt, panel(row.first(), own))
    } else {
      block(above: 15pt, breakable: false, grid(columns: (1fr, 1fr), column-gutter: gutter, ..row.map(it => panel(it, half))))
    }
  }
}

#let page-of(sheet) = page(flipped: is-wide(sheet.table.columns), footer: footer("Rules: " + prose(sheet.rulebook), title: sheet.name), {
  let width = if is-wide(sheet.table.columns) { long-width } else { text-width }
  block(below: 9pt, text(9pt, muted, caps(sheet.kind) + h(1em) + badge(sheet.badge) + h(1fr) + emph(prose(sheet.tags.join(", ", default: "")))))
  heading(prose(sheet.name))
  let words = {
    if sheet.summary != "" { par(text(11pt, style: "italic", prose(sheet.summary))) }
    for paragraph in (sheet.description, ..sheet.paragraphs).filter(it => it != "") { block(above: 10pt, text(10.5pt, prose(paragraph))) }
  }
  if sheet.picture == none { words } else { grid(columns: (1fr, auto), column-gutter: gutter, words, picture(sheet.picture, 190pt, 70pt)) }
  stats(sheet, width)
  for part in sheet.parts {
    rubric(upper(part.kind.first()) + part.kind.clusters().slice(1).join())
    block(sticky: true, strong(prose(part.name)) + h(0.6em) + emph(prose(part.summary)))
    stats(part, width)
    text(9.5pt, secrets(part))
  }
  aids(sheet)
  if sheet.shots != none { rubric("Shots", aside: sheet.shots.label) + par(leading: 3pt, tick-boxes(sheet.shots, 9pt)) }
  if sheet.loads != () { rubric("Ammunition") }
  for load in sheet.loads {
    block(breakable: false, below: 7pt, par(leading: 3pt, text(9pt, prose(load.label)) + linebreak() + tick-boxes(load, 9pt)))
  }
  let notes = (sheet, ..sheet.parts).map(it => it.notes).flatten().dedup()
  if notes != () { rubric("Notes") + text(9.5pt, list(..notes.map(prose))) }
  if sheet.secrets != () { block(above: 12pt, text(9.5pt, secrets(sheet))) }
  // Together, so that no page has only a last line.
  block(width: 100%, above: 15pt, breakable: false, {
    if sheet.inputs != () { rubric("Design") + text(9.5pt, pairs(sheet.inputs)) }
    if sheet.footnotes != () { block(above: 12pt, text(8.5pt, muted, sheet.footnotes.join(h(2em)))) }
  })
})

#let sheets() = {
  show heading: it => block(
    width: 100%, below: 9pt, inset: (bottom: 8pt), stroke: (bottom: 2pt + accent),
    text(26pt, accent, weight: "bold", par(leading: 0.35em, it.body)),
  )
  for sheet in handout.sheets { page-of(sheet) }
}
