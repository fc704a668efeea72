// Poker-sized cards, eight to a page, with crop marks in the margins.
#import "common.typ": *

#let (card-width, card-height) = (3.5in, 2.5in)
#let (across, down) = (2, 4)
#let pad = 8pt
#let size = 7.5pt
#let inner = card-width - 2 * pad
#let (title-height, foot-height) = (17pt, 8pt)
#let body-top = pad + title-height + 4pt
#let body-height = card-height - body-top - foot-height - pad + 2pt

// Nothing is ever cut off: what is too big for its place is set smaller.
#let shrunk(body, width, height) = context {
  let factor = 1.0
  while factor > 0.1 and measure(body, width: width / factor).height * factor > height { factor *= 0.94 }
  if factor == 1.0 { block(width: width, body) } else {
    scale(factor * 100%, origin: left + top, reflow: true, block(width: width / factor, body))
  }
}

#let card-table(data, size, width) = {
  if data.title != "" { block(below: 0.3em, text(accent, weight: "bold", data.title)) }
  set text(fitting(data.columns, width, size))
  grid(
    columns: shares(data.columns),
    align: data.columns.map(side),
    inset: (x: 0.3em, y: 0.29em),
    fill: (_, y) => if y == 0 { tint },
    ..data.columns.map(it => text(0.88em, weight: "bold", it.label)),
    ..data.rows.map(row => cells(data.columns, row)).flatten(),
  )
}

#let part(it, size) = {
  if it.beside != none {
    let pair = (it.table, it.beside)
    let needs = pair.map(data => data.columns.map(column => column.width).sum())
    let widths = needs.map(need => (inner - 6pt) * need / needs.sum())
    grid(columns: widths, column-gutter: 6pt, ..pair.zip(widths).map(((data, width)) => card-table(data, size, width)))
  }
  else if it.role == "table" { card-table(it.table, size, inner) }
  else if it.role == "details" { run-in(it.details) }
  else if it.role == "shots" { block(below: 0.35em, text(weight: "semibold", it.shots.label)) + tick-boxes(it.shots, size * 0.72) }
  else if it.role == "summary" { emph(prose(it.text)) }
  else if it.role == "heading" { text(accent, weight: "bold", prose(it.text)) }
  else if it.role == "note" { text(0.88em, "• " + prose(it.text)) }
  else { prose(it.text) }
}

#let foot(rulebook, has-estimates) = shrunk(
  text(5.5pt, muted, "Rules: " + prose(rulebook) + if has-estimates { h(1fr) + " * Estimate" }), inner, foot-height,
)

#let face(card) = {
  let title = if card.name.len() <= 18 { text(11pt, card.name) } else {
    let name = text(if card.name.len() > 36 { 8pt } else { 11pt }, par(leading: 0.25em, prose(card.name)))
    shrunk(name, inner - 42pt, title-height - 3pt)
  }
  place(dx: pad, dy: pad, block(width: inner, height: title-height, fill: accent, inset: (x: 4pt), {
    set text(white)
    place(horizon, text(weight: "bold", title))
    place(horizon + right, text(6.5pt, if card.number == "" { caps(card.kind) } else { card.number }))
  }))
  let body = text(size * card.scale, stack(spacing: 0.6em, ..card.blocks.map(it => part(it, size * card.scale))))
  place(dx: pad, dy: body-top, if card.crowded { shrunk(body, inner, body-height) } else { block(width: inner, body) })
  place(dx: pad, dy: card-height - pad - foot-height + 4pt, foot(card.rulebook, card.has_estimates))
}

#let crop-marks = {
  let mark(x, y, angle) = place(dx: x, dy: y, line(length: 12pt, angle: angle, stroke: 0.4pt))
  for x in range(across + 1) {
    mark(x * card-width, -3pt, -90deg)
    mark(x * card-width, down * card-height + 3pt, 90deg)
  }
  for y in range(down + 1) {
    mark(-3pt, y * card-height, 180deg)
    mark(across * card-width + 3pt, y * card-height, 0deg)
  }
}

#let cards() = {
  set page(margin: 0pt)
  set text(size)
  set par(leading: 0.42em)
  let edge = (paint: luma(190), thickness: 0.3pt, dash: "dotted")
  for hand in handout.cards.chunks(across * down) {
    page(place(center + horizon, block(width: across * card-width, height: down * card-height, {
      set align(left + top)
      crop-marks
      for (index, card) in hand.enumerate() {
        place(
          dx: calc.rem(index, across) * card-width,
          dy: calc.quo(index, across) * card-height,
          block(width: card-width, height: card-height, stroke: edge, face(card)),
        )
      }
    })))
  }
}
