// Poker-sized cards, eight to a page, with crop marks in the margins.
#import "common.typ": *

#let (card-width, card-height) = (3.5in, 2.5in)
#let (across, down) = (2, 4)
#let pad = 8pt
#let small = 6.5pt
#let gap = 2pt
#let inner = card-width - 2 * pad
#let (title-height, body-height) = (16pt, 139pt)

// render/cards.py sees that a face fits. If it errs, the face is set smaller and not cut off.
#let shrunk(body, width, height) = context {
  let factor = 1.0
  while factor > 0.1 and measure(body, width: width / factor).height * factor > height { factor *= 0.96 }
  if factor == 1.0 { block(width: width, body) } else {
    scale(factor * 100%, origin: left + top, reflow: true, block(width: width / factor, body))
  }
}

#let card-table(data, rows: auto) = {
  if data.title != "" { block(below: 0pt, text(small, accent, weight: "bold", data.title)) }
  let is-damage(column) = data.damage != none and column == data.columns.at(data.damage)
  let figure(column, cell) = text(
    column.size * 1pt,
    if is-damage(column) { accent } else { black },
    weight: if is-damage(column) or data.style == "strip" { "bold" } else if column.lead { "semibold" } else { "regular" },
    prose(cell),
  )
  block(above: 0pt, grid(
    columns: shares(data.columns),
    rows: rows,
    align: data.columns.map(it => horizon + if it.lead or is-damage(it) or data.style == "headline" { left } else { center }),
    inset: (x: if data.style == "plain" { 1pt } else { 2pt }),
    fill: (_, y) => if data.style == "strip" or (y == 0 and data.style != "headline") { tint },
    ..data.columns.map(it => text(small, muted, it.label + if it.unit != "" { " (" + it.unit + ")" })),
    ..data.rows.map(row => data.columns.zip(row).map(pair => figure(..pair))).flatten(),
  ))
}

#let part(it) = {
  set text(if it.picture == none { it.size * 1pt } else { small })
  if it.beside != none {
    let pair = (it.table, it.beside)
    // Beside the damage, a strip is as tall as that is.
    let rows = if it.table.style == "headline" { (auto, 1.15pt * calc.max(..pair.map(data => data.columns).flatten().map(it => it.size))) } else { auto }
    grid(columns: pair.map(data => shares(data.columns).sum()), column-gutter: 2 * gap, ..pair.map(card-table.with(rows: rows)))
  }
  else if it.role == "table" { card-table(it.table) }
  else if it.role == "details" { run-in(it.details) }
  else if it.role == "shots" { text(small, it.shots.label) + " " + tick-boxes(it.shots, 0.8 * it.size * 1pt) }
  else if it.role == "picture" { picture(it.picture, inner, it.size * 1pt) }
  else if it.role == "summary" { emph(prose(it.text)) }
  else if it.role == "heading" { text(accent, weight: "bold", prose(it.text)) }
  else if it.role == "note" { "• " + prose(it.text) }
  else if it.role == "secret" { block(width: 100%, outset: 1pt, stroke: dashed, prose(it.text)) }
  else { prose(it.text) }
}

#let face(card) = {
  let label = text(small, badge(card.badge, fill: white, ink: black) + " " + upper(if card.number == "" { card.kind } else { card.number }))
  let name = text(if card.name.clusters().len() > 34 { 7pt } else { 11pt }, weight: "bold", prose(card.name))
  let room = inner - if card.badge == "" { 48pt } else { 84pt }
  place(dx: pad, dy: pad, block(width: inner, height: title-height, fill: accent, inset: (x: 4pt), {
    set text(white)
    place(horizon, if card.name.len() <= 18 { name } else { shrunk(name, room, title-height) })
    place(horizon + right, label)
  }))
  let body = stack(spacing: gap, ..card.blocks.map(part))
  place(dx: pad, dy: pad + title-height + gap, if card.crowded { shrunk(body, inner, body-height) } else { block(width: inner, body) })
  place(bottom, dx: pad, dy: -6pt, block(width: inner, text(small, muted, card.foot.map(prose).join(h(1fr) + " "))))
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
  // Each line is 1.15 times its type, as in the HTML.
  set text(small, top-edge: 0.87em, bottom-edge: -0.28em)
  set par(leading: 0pt, spacing: 0pt)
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
