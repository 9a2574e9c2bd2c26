"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const filters = document.getElementById("filters");
const SEVERITIES = ["error", "warning", "note"];
const WORK = { safe: "safe fix", unsafe: "unsafe fix", manual: "needs a person" };
const PAGE = 200;
const BARS = 9;

// Strings among `children` become text nodes, so a project's text is never read as markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

const fill = (id, ...children) => document.getElementById(id).replaceChildren(...children.filter(Boolean));
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const placeOf = (place) => (place.line ? `${place.file}:${place.line}` : place.file);
const withSeverity = (findings, severity) => findings.filter((finding) => finding.severity === severity);

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(item[key])) groups.set(item[key], []);
    groups.get(item[key]).push(item);
  }
  return [...groups];
}

const largestFirst = (groups) => groups.sort((a, b) => b[1].length - a[1].length);

// Top-level folders, except that one which holds most of the findings is opened up.
function assignFolders(findings, depth = 1) {
  const foldersOf = (finding) => finding.file.split("/").slice(0, -1);
  for (const finding of findings) finding.folder = foldersOf(finding).slice(0, depth).join("/") || ".";
  for (const [, group] of groupBy(findings, "folder"))
    if (group.length * 2 > data.findings.length && group.some((finding) => foldersOf(finding).length > depth))
      assignFolders(group, depth + 1);
}

function filterButton(className, name, value, ...children) {
  const button = element("button", className, ...children);
  button.onclick = () => {
    filters.reset();
    filters.elements[name].value = value;
    drawList();
    document.getElementById("findings").scrollIntoView({ behavior: "smooth" });
  };
  return button;
}

function verdict() {
  const errors = withSeverity(data.findings, "error");
  const warnings = withSeverity(data.findings, "warning").length;
  if (!errors.length && warnings) return `No error was found, but ${counted(warnings, "warning")} to settle before CUDA ${data.to}.`;
  if (!errors.length) return `Nothing that was found stands in the way of CUDA ${data.to}.`;
  const files = counted(groupBy(errors, "file").length, "file");
  const total = `${counted(errors.length, "error")} in ${files} ${errors.length === 1 ? "stands" : "stand"} in the way.`;
  const firstBroken = data.stops.findIndex((stop) => stop.errors);
  if (firstBroken < 0) return total;
  if (firstBroken === 0) return `${total} CUDA ${data.stops[0].release} already has ${data.stops[0].errors} of them.`;
  const last = data.stops[firstBroken - 1];
  const undated = errors.filter((finding) => !finding.stop).length;
  const caveat = undated ? `, but for ${counted(undated, "error")} tied to no release` : "";
  return `${total} As it is, the project can go as far as CUDA ${last.through ?? last.release}${caveat}.`;
}

function drawWork() {
  const tile = (work, label, hint) =>
    filterButton(`tile ${work}`, "work", work, element("b", "", data.findings.filter((f) => f.work === work).length), label, hint);
  fill(
    "work",
    tile("safe", "fixed automatically", element("code", "remark", "culift fix")),
    tile("unsafe", "fixed under an assumption", element("code", "remark", "culift fix --unsafe")),
    tile("manual", "for a person", element("span", "remark", "errors and warnings with no fix")),
    filterButton("tile note", "severity", "note", element("b", "", withSeverity(data.findings, "note").length), "notes",
      element("span", "remark", `${counted(data.partlyRead, "file")} not fully read`)),
  );
}

function drawStops() {
  let errorsSoFar = 0;
  const stops = data.stops.map((stop) => {
    errorsSoFar += stop.errors;
    const brought = data.findings.filter((finding) => finding.stop === stop.release);
    const worst = stop.errors ? withSeverity(brought, "error") : brought;
    const button = filterButton(
      errorsSoFar ? "error" : stop.warnings ? "warning" : "good", "stop", stop.release,
      element("span", "rail"),
      element("b", "", stop.through ? `${stop.release} to ${stop.through}` : stop.release),
      stop.errors > 0 && element("span", "toned error", stop === data.stops[0] ? `${counted(stop.errors, "error")} already` : `+${counted(stop.errors, "error")}`),
      stop.warnings > 0 && element("span", "toned warning", `+${counted(stop.warnings, "warning")}`),
      !brought.length && element("span", "toned", "nothing breaks"),
      ...largestFirst(groupBy(worst, "rule")).slice(0, 3).map(([rule, group]) => element("span", "remark", `${group.length} ${rule}`)),
    );
    button.disabled = !brought.length;
    return element("li", "", button);
  });
  fill("stops", ...stops);
  const undated = withSeverity(data.findings, "error").filter((finding) => !finding.stop).length;
  fill(
    "stops-remark",
    undated > 0 && `Not shown: ${counted(undated, "error")} tied to no release. `,
    "An error counts at the release that breaks it, not the one that deprecated it. Confirm a halfway stop with ",
    element("code", "", "culift check --to"), ".",
  );
}

function drawChart(id, key) {
  const weight = (group) => group.filter((finding) => finding.severity !== "note").length;
  const groups = largestFirst(groupBy(data.findings, key)).sort((a, b) => weight(b[1]) - weight(a[1]));
  const shown = groups.slice(0, BARS);
  const longest = Math.max(...shown.map(([, group]) => group.length));
  const rows = shown.map(([name, group]) => {
    const parts = SEVERITIES.map((severity) => {
      const count = withSeverity(group, severity).length;
      const part = element("span", severity);
      part.style.width = `${(100 * count) / longest}%`;
      part.title = counted(count, severity);
      return count > 0 && part;
    });
    const row = filterButton("bar-row", key, name, element("span", "", name), element("span", "bar", ...parts), element("span", "", group.length));
    row.title = data.rules.find((rule) => key === "rule" && rule.name === name)?.summary ?? name;
    return row;
  });
  const rest = groups.slice(BARS).reduce((sum, [, group]) => sum + group.length, 0);
  const legend = element("p", "remark legend", ...SEVERITIES.map((severity) => element("span", severity, `${severity}s`)),
    rest > 0 && `Not drawn: ${counted(rest, "finding")} in ${groups.length - BARS} more.`);
  fill(id, ...rows, rows.length ? legend : element("p", "remark", "No findings."));
}

function drawPins() {
  const lineOf = (pin) => element("div", "", `${pin.kind} `, element("code", "", pin.message), ` in ${placeOf(pin)}`);
  const releases = groupBy(data.pins, "release").sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
  drawCard("pins", "Where the project names a release", releases.map(([release, pins]) => {
    const kinds = groupBy(pins, "kind").map(([kind]) => kind).join(", ");
    const title = element("summary", "", element("b", "", release), ` in ${counted(pins.length, "place")}: ${kinds}`);
    return [element("details", "", title, ...pins.map(lineOf))];
  }));
}

function drawGpus() {
  const families = groupBy(data.lostGpus, "family").map(([family, gpus]) => {
    const removals = [...new Set(gpus.map((gpu) => gpu.removed).filter(Boolean))];
    const wanted = gpus.filter((gpu) => gpu.isWanted).map((gpu) => gpu.name);
    return element("div", "",
      element("span", "", element("b", "", family), " ", element("code", "", gpus.map((gpu) => gpu.name).join(", "))),
      removals.length > 0 && element("span", "remark", `removed in ${removals.join(" and ")}`),
      wanted.length > 0 && element("span", "toned error", `${wanted.join(", ")} must keep working`));
  });
  fill("gpus", ...families, !families.length && element("p", "remark", "No finding costs a GPU."));
}

const codeLine = (className, number, ...text) => element("span", className, element("span", "number", number), ...text);

function snippetOf({ line, snippet }) {
  return snippet && element("pre", "", codeLine("", line, snippet[0], element("mark", "", snippet[1]), snippet[2]));
}

function diffOf(change) {
  const lines = (texts, className, sign) => texts.map((text, index) => codeLine(className, change.line + index, `${sign} ${text}`));
  return [
    element("p", "place", change.file),
    element("pre", "", ...lines(change.removed, "removed", "-"), ...lines(change.added, "added", "+"),
      change.omitted > 0 && codeLine("remark", "", `and ${counted(change.omitted, "more line")}: see culift fix --diff`)),
  ];
}

function bodyOf(finding) {
  const { fix, when, manual } = finding;
  return element("div", "body",
    snippetOf(finding),
    ...finding.related.flatMap((place) => [element("p", "", element("span", "place", placeOf(place)), ` ${place.message}`), snippetOf(place)]),
    when && element("p", "", element("b", "", "When: "), element("code", "", when)),
    fix && element("p", "steps", element("span", `toned ${fix.safety}`, `Fix (${fix.safety}): `), fix.summary),
    ...(fix?.changes.flatMap(diffOf) ?? []),
    manual && element("p", "steps", element("b", "", "By hand: "), manual));
}

function rowOf(finding) {
  const row = element("details", finding.severity, element("summary", "",
    element("span", "place", placeOf(finding)),
    element("span", "tags", element("span", "", finding.rule), element("span", "", WORK[finding.work]), element("span", "toned", finding.severity)),
    element("span", "", finding.message)));
  row.addEventListener("toggle", () => row.append(bodyOf(finding)), { once: true });
  return row;
}

function causeOf([, findings]) {
  const [first] = findings;
  if (findings.length === 1) return rowOf(first);
  const row = element("details", first.severity, element("summary", "",
    element("span", "place", `${counted(findings.length, "place")}, from ${placeOf(first)}`),
    element("span", "tags", element("span", "", first.rule), element("span", "", WORK[first.work]), element("span", "toned", first.severity)),
    element("span", "", first.message)));
  row.addEventListener("toggle", () => row.append(...findings.map(rowOf)), { once: true });
  return row;
}

function drawCard(id, title, lines) {
  document.getElementById(id).hidden = !lines.length;
  fill(id, element("h2", "", title), element("ul", "", ...lines.map((parts) => element("li", "", ...parts))));
}

function matchesFilters(finding) {
  const text = filters.elements.text.value.toLowerCase();
  return [...filters.querySelectorAll("select")].every(({ name, value }) => !value || finding[name] === value)
    && (!text || [finding, ...finding.related].some((place) => `${placeOf(place)} ${place.message}`.toLowerCase().includes(text)));
}

function drawList() {
  const matching = SEVERITIES.flatMap((severity) => withSeverity(data.findings, severity)).filter(matchesFilters);
  const causes = groupBy(matching, "cause");
  const list = document.getElementById("list");
  const more = document.getElementById("more");
  more.onclick = () => {
    list.append(...causes.slice(list.children.length, list.children.length + PAGE).map(causeOf));
    more.hidden = list.children.length === causes.length;
    more.textContent = `Show more (${causes.length - list.children.length} left)`;
  };
  fill("shown", matching.length < data.findings.length && `${matching.length} of `, counted(data.findings.length, "finding"));
  list.replaceChildren();
  more.onclick();
}

function drawFilters() {
  const valuesOf = (key) => groupBy(data.findings, key).map(([value]) => value).sort();
  const choices = {
    severity: SEVERITIES,
    work: Object.keys(WORK),
    rule: valuesOf("rule"),
    stop: data.stops.map((stop) => stop.release),
    folder: valuesOf("folder"),
  };
  for (const [name, values] of Object.entries(choices))
    for (const value of values) filters.elements[name].add(new Option(name === "work" ? WORK[value] : value, value));
  filters.oninput = drawList;
  filters.onsubmit = (event) => event.preventDefault();
  filters.onreset = () => setTimeout(drawList); // The fields are cleared after this event.
}

for (const finding of data.findings) finding.work = finding.severity === "note" ? undefined : finding.fix?.safety ?? "manual";
assignFolders(data.findings);

document.title = `${data.project}: ${data.from ? `CUDA ${data.from} to` : "moving to CUDA"} ${data.to}`;
fill("title", document.title);
fill("verdict", verdict());
drawWork();
drawStops();
drawChart("by-rule", "rule");
drawChart("by-folder", "folder");
drawGpus();
drawCard("validation", `Validation: ${data.verdict}`, (data.steps ?? []).map((step) => [element("b", "", step.name), ` ${step.status}. `, step.detail]));
drawPins();
drawFilters();
drawList();
fill("footer", `Made by culift ${data.version}.`,
  data.suppressed + data.baselined > 0 && ` Left out: ${data.suppressed} suppressed, ${data.baselined} in the baseline.`);
