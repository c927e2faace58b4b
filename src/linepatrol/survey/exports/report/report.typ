// One part of a report: a list of blocks, each set by the function that its kind names.
#let cover = json("cover.json")
#let blocks = json(sys.inputs.part)
#let first-page = int(sys.inputs.first)
#let other-pages = json(bytes(sys.inputs.pages))
#let anchors = blocks.map(item => item.anchors).flatten()
#let (ink, soft, rule, navy, wash) = ("#1c2530", "#566270", "#d9dee4", "#1f3a5f", "#f4f6f8").map(rgb)
#let (alert, warn) = ("#b42318", "#8a5300").map(rgb)

#let small(body) = text(7.5pt, soft, body)
#let lines(..parts) = parts.pos().filter(part => part not in ("", none)).join(linebreak())
#let stated(words, colour) = text(fill: rgb(colour), weight: "bold", words)
#let pill(words, colour, hollow: false) = box(
  inset: (x: 4pt), outset: (y: 2.5pt), radius: 2pt, stroke: 0.7pt + rgb(colour),
  fill: if hollow { white } else { rgb(colour) },
  text(8pt, if hollow { rgb(colour) } else { white }, weight: "bold", words),
)
#let severity(row) = pill(row.severity, row.colour, hollow: row.is_suggested)
#let overdue(row) = if row.is_overdue { text(alert, weight: "bold")[overdue] }
#let facts(pairs, width: 19mm) = grid(
  columns: (width, 1fr), column-gutter: 6pt, row-gutter: 6pt,
  ..pairs.map(((name, value)) => (text(soft, name), value)).flatten(),
)
#let listing(columns, titles, rows) = table(
  columns: columns, stroke: (x, y) => (bottom: 0.5pt + rule), inset: (x: 4pt, y: 5pt),
  fill: (x, y) => if y == 0 { navy },
  table.header(..titles.map(title => text(8pt, white, weight: "bold", title))),
  ..rows.flatten().map(cell => if type(cell) == content and cell.func() == table.header { cell } else { table.cell(breakable: false, cell) }),
)
// Towers in runs of one line, so that its name is given once.
#let by-line(rows) = {
  let runs = ()
  for row in rows {
    if runs == () or runs.last().last().line != row.line { runs.push(()) }
    runs.last().push(row)
  }
  runs
}
#let tower-listing(columns, titles, rows, cells) = listing(columns, titles, by-line(rows).map(run => (
  if run.first().line == "" { () } else {
    table.header(level: 2, table.cell(colspan: columns.len(), fill: wash, strong(run.first().line)))
  },
  run.map(cells),
)))
#let pictured(shown, height, instead: "No picture: the photo is not at hand.") = if shown == none {
  block(width: 100%, height: 14mm, fill: wash, inset: 6pt, align(center + horizon, small(instead)))
} else {
  stack(spacing: 3.5pt, layout(room => {
    let wide = image(shown.file, width: room.width, alt: shown.caption)
    if measure(wide).height <= height { wide } else { image(shown.file, height: height, alt: shown.caption) }
  }), small(shown.caption))
}
#let marker(colour, shape) = box(baseline: 0.5pt, {
  let colour = rgb(colour)
  if shape == "triangle" { polygon(fill: colour, (4pt, 0pt), (8pt, 7pt), (0pt, 7pt)) }
  else if shape == "square" { square(size: 6pt, fill: colour) }
  else if shape == "ring" { circle(radius: 2.6pt, stroke: 1.2pt + colour) }
  else { circle(radius: 3pt, fill: colour) }
})
#let order-label(name) = label("order-" + name)
#let page-of(name) = if name in anchors {
  context link(order-label(name), str(counter(page).at(order-label(name)).first()))
} else { str(other-pages.at(name, default: "")) }

#let head(tiles) = {
  grid(columns: (1fr, auto), column-gutter: 12pt,
    stack(spacing: 8pt, text(20pt, navy, weight: "bold", cover.title), text(12pt, cover.subject)),
    if cover.logo { image("logo.png", width: 42mm, height: 14mm, fit: "contain", alt: "Logo") },
  )
  block(above: 9pt, below: 8pt, line(length: 100%, stroke: 1.2pt + navy))
  grid(columns: (1fr,) * 3, column-gutter: 12pt, row-gutter: 8pt,
    ..cover.details.map(((name, value)) => stack(spacing: 3.5pt, small(name), strong(value))),
  )
  for words in cover.notices {
    block(fill: rgb("#fff6e5"), stroke: (left: 2pt + warn), inset: 6pt, width: 100%, spacing: 8pt, strong(words))
  }
  block(spacing: 9pt, grid(columns: (1fr,) * tiles.len(), column-gutter: 6pt, fill: wash, inset: 7pt,
    ..tiles.map(tile => [
      #text(16pt, if tile.number == "0" { soft } else { rgb(tile.colour) }, weight: "bold", tile.number)
      #h(2pt) #text(8pt, tile.words)
    ]),
  ))
}

#let front(front) = {
  head(front.tiles)
  if front.map == "" { small[There is no map, since no tower has a position.] } else {
    block(spacing: 6pt, image(bytes(front.map), format: "svg", width: 100%, alt: "The towers by state"))
  }
  block(above: 6pt, text(8pt, front.legend.map(((words, colour, shape)) => box[#marker(colour, shape) #words]).join([#h(8pt) ], default: [])))
  heading[What was not covered]
  text(8.5pt, list(..front.not_covered))
  heading[Urgent work, gravest first]
  block(sticky: front.headline != "", below: 7pt, front.headline + front.no_work)
  for (name, towers) in front.gravest {
    show regex("\\(\\w+-\\w+\\)"): box // A work order's name must not break at its hyphen.
    block(fill: rgb("#fdf0ee"), inset: 6pt, width: 100%, spacing: 6pt,
      text(8pt)[#text(alert, weight: "bold", name), by tower (work order): #towers])
  }
}

#let orders(part) = {
  if part.title != "" { heading(part.title) }
  set text(8.5pt)
  listing(
    (19mm, 1fr, auto, 1.4fr, 1.5fr, 21mm, 12mm),
    ("Severity", "Tower", "Order", "Damage", "Where", part.day, "Page"),
    part.rows.map(row => (
      lines(severity(row), if row.is_suggested { small[suggested] }),
      lines(strong(row.tower), if row.line != "" { small(row.line) }), row.name,
      lines(row.damage, small((row.labels, row.standing).filter(words => words != "").join("; "))),
      row.where, lines(overdue(row), row.day), page-of(row.name),
    )),
  )
}

#let order-sheet(tower, order) = {
  let row = order.row
  let figures = (order.thermal, ..order.close_ups).filter(shown => shown != none)
  let beside = calc.min(3, figures.len())
  block(breakable: false, above: 9pt, below: 6pt, {
    block(fill: wash, stroke: (left: 2.5pt + rgb(row.colour)), inset: 7pt, width: 100%, below: 6pt,
      grid(columns: (1fr, auto), column-gutter: 8pt,
        text(10pt)[#box[#heading(level: 3)[Work order #row.name] #order-label(row.name)] #h(4pt) #severity(row)
          #if row.is_suggested { small[suggested] } #h(4pt) *#row.damage*],
        [#strong(order.deadline)#if row.is_overdue [: #overdue(row)]],
      ))
    grid(columns: (78mm, 1fr), column-gutter: 10pt,
      pictured(order.picture, 52mm),
      stack(spacing: 9pt,
        facts((("Tower", tower.title), ..order.facts)),
        grid(columns: (1fr,) * 3, column-gutter: 5pt, ..figures.slice(0, beside).map(shown => pictured(shown, 23mm))),
      ),
    )
    if order.plan != none or order.widest != none {
      block(above: 7pt, grid(columns: (78mm, 1fr), column-gutter: 10pt,
        ..if order.widest != none { (pictured(order.widest, 46mm),) },
        ..if order.plan != none { (stack(spacing: 3.5pt,
          image(bytes(order.plan.svg), format: "svg", height: 46mm, alt: "A plan of the tower's strings"),
          small(order.plan.caption)),) },
      ))
    }
  })
  for chunk in figures.slice(beside).chunks(5) {
    block(breakable: false, spacing: 6pt, grid(columns: (1fr,) * 5, column-gutter: 5pt, ..chunk.map(shown => pictured(shown, 26mm))))
  }
  for note in order.notes { block(spacing: 6pt, note) }
}

#let tower-head(tower) = block(stroke: (top: 1pt + navy), inset: (top: 7pt), width: 100%, below: 7pt,
  grid(columns: (1fr, auto), column-gutter: 10pt, heading(level: 2, tower.title), pill(tower.state, tower.colour)))

#let tower(tower) = {
  if tower.orders.first().row.name == anchors.first() {
    pagebreak(weak: true)
    heading[Towers with defects]
  }
  block(breakable: false, sticky: true, above: 14pt, {
    tower-head(tower)
    grid(columns: (44mm, 1fr), column-gutter: 10pt,
      pictured(tower.visit, 27mm, instead: "No photo of a visit"), facts(tower.facts.slice(0, calc.min(8, tower.facts.len()))),
    )
  })
  if tower.facts.len() > 8 { facts(tower.facts.slice(8), width: 44mm) }
  for order in tower.orders { order-sheet(tower, order) }
}

#let components(rows) = {
  heading[By component]
  set text(8.5pt)
  listing((38mm, 1fr, 30mm), ("Component", "Looked for by", "Open work orders"), rows)
}

#let refly(part) = {
  if part.title != "" { heading(part.title) }
  set text(8.5pt)
  tower-listing((1fr, 27mm, 3fr, 37mm), ("Tower", "Coverage", "Why", "Position"),
    part.rows, row => (strong(row.name), stated(row.state, row.colour), row.remarks, row.position))
}

#let tower-lines(part) = {
  if part.title != "" { heading(part.title) }
  set text(8pt)
  tower-listing((1fr, 27mm, 23mm, 1.5fr), ("Tower", "State", "Strings", "Remarks"),
    part.rows, row => (row.name, stated(row.state, row.colour), row.seen, row.remarks))
}

#let thumbnails(part) = {
  if part.title != "" { heading(part.title) }
  set text(8pt)
  for (index, chunk) in by-line(part.rows).map(run => run.chunks(5).enumerate()).join() {
    if index == 0 and chunk.first().line != "" {
      block(sticky: true, fill: wash, inset: 5pt, width: 100%, strong(chunk.first().line))
    }
    block(breakable: false, spacing: 10pt, grid(columns: (1fr,) * 5, column-gutter: 6pt, row-gutter: 4pt,
      ..chunk.map(row => grid.cell(align: bottom, lines(strong(row.name), stated(row.state, row.colour)))),
      ..([],) * (5 - chunk.len()),
      ..chunk.map(row => [#set text(6.5pt); #pictured(row.visit, 24mm, instead: "No picture") #v(-5pt)
        #small((row.seen, row.remarks).filter(words => words != "").join("; ", default: ""))]),
    ))
  }
}

#let preface(said) = {
  pagebreak(weak: true)
  heading[String sheets]
  for words in said { block(sticky: true, text(8.5pt, words)) }
}

#let strings(sheet) = {
  block(breakable: false, sticky: true, above: 14pt, below: 4pt, {
    tower-head(sheet)
    small(lines(..sheet.notes))
  })
  set text(8pt)
  for row in sheet.rows {
    block(breakable: false, spacing: 0pt, inset: (y: 4pt), stroke: (bottom: 0.5pt + rule),
      grid(columns: (50mm, 1fr), column-gutter: 8pt,
        lines(strong(row.name), if row.facts != "" { small(row.facts) }, if row.state != "" { text(rgb(row.colour), row.state) },
          ..row.findings.map(words => text(alert, words))),
        stack(spacing: 5pt, ..if row.strips == () { (none,) } else { row.strips }.map(shown => pictured(shown, 19mm))),
      ))
  }
}

#let appendix(appendix) = {
  pagebreak(weak: true)
  heading[Appendix: severities]
  listing((22mm, 1fr, 20mm, 1.2fr), ("Severity", "Action", "Due after", "Suggested for"), appendix.severities)
  [A period counts from the day of the flight. A severity is marked as suggested until a person accepts it.]
  heading[Appendix: how the inspection was made]
  facts(appendix.method, width: 24mm)
  if appendix.not_inspected.len() > 0 {
    heading[Appendix: files that were not inspected]
    listing((1fr, 1.5fr), ("File", "Reason"), appendix.not_inspected)
  }
  block(breakable: false, above: 16pt, {
    heading[Sign-off]
    table(columns: (auto, 2fr, 2fr, 1fr), rows: (auto, 14mm), align: horizon, stroke: 0.5pt + rule, inset: 8pt,
      [], [*Name*], [*Signature*], [*Date*],
      ..("Inspected by", "Approved by", "Received by").map(role => (role, [], [], [])).flatten(),
    )
  })
}

#let comparison(front) = {
  head(front.tiles)
  heading[How to read it]
  text(8.5pt, facts(front.meanings, width: 24mm))
  heading[Changes]
  if front.is_empty [Neither survey has a finding.]
}

#let changes(part) = {
  set text(8.5pt)
  listing((24mm, 0.8fr, 1.6fr, 1.2fr, 1.2fr), ("Change", "Tower", "Defect", "Before", "After"),
    part.rows.map(row => (stated(row.kind, row.colour), strong(row.tower), lines(row.label, small(row.where)), row.before, row.after)))
}

#let pair(pair) = {
  if pair.is_first {
    pagebreak(weak: true)
    heading[Before and after]
  }
  let row = pair.row
  block(breakable: false, above: 12pt, {
    block(fill: wash, stroke: (left: 2.5pt + rgb(row.colour)), inset: 7pt, width: 100%, below: 6pt,
      lines(text(10pt)[#pill(row.kind, row.colour) #h(4pt) *#row.tower: #row.label*], row.where, row.why))
    grid(columns: (1fr, 1fr), column-gutter: 10pt, row-gutter: 5pt,
      [*Before:* #row.before], [*After:* #row.after],
      ..(pair.before, pair.after).map(shown => pictured(shown, 48mm, instead: "No photo of it is at hand.")),
    )
  })
}

#set document(title: cover.title + ": " + cover.subject, keywords: (sys.inputs.mark,), date: none)
#set text(font: cover.fonts, size: 9pt, fill: ink)
#set par(leading: 0.55em)
#show heading.where(level: 1): set text(11.5pt, navy)
#show heading.where(level: 1): set block(above: 14pt, below: 7pt)
#show heading.where(level: 2): set text(13pt)
#show heading.where(level: 3): set text(10pt)
#let brief(words) = if words.clusters().len() > 60 { words.clusters().slice(0, 59).join() + "…" } else { words }
#set page(
  paper: if cover.paper == "letter" { "us-letter" } else { "a4" }, margin: (x: 16mm, top: 19mm, bottom: 18mm),
  header: context small(grid(columns: (1fr, auto, 1fr), column-gutter: 8pt, align: (left, center, right),
    if counter(page).get().first() > 1 { brief(cover.client) },
    if cover.is_draft { text(10pt, alert, weight: "bold")[DRAFT] },
    if counter(page).get().first() > 1 { brief(cover.reference) },
  )),
  footer: context small[#brief(cover.subject), as of #cover.as_of #h(1fr) Page #counter(page).display()],
)
#counter(page).update(first-page)

#let setters = (
  front: front, orders: orders, components: components, tower: tower, refly: refly, lines: tower-lines, thumbnails: thumbnails,
  preface: preface, strings: strings, appendix: appendix, comparison: comparison, changes: changes, pair: pair,
)
#for item in blocks { setters.at(item.kind)(item.content) }
