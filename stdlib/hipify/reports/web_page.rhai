//! `--report`: one web page that needs no other file, and no script to read it.
import "hipify/reports/summary" as summary;

/// The page for the results of a run that kept its sources.
fn html(results, is_written) {
    let tally = summary::tally(results);
    let findings = [];
    let files = [];
    for (result, index) in results {
        for finding in result.findings { if !finding.is_allowed { findings.push(#{ file: index, finding: finding }); } }
        if result.is_changed || !result.findings.is_empty() { files.push(file(result, index)); }
    }
    let kinds = tally.codes.map(|row| kind(row, findings.filter(|f| f.finding.code == row.code)));
`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>CUDA to HIP</title>
<style>${library::read("hipify/reports/web_page.css").text}</style>
<h1>CUDA to HIP</h1>
<p>${summary::headline(results, tally, is_written)}</p>
<h2>Findings by kind</h2>
${if kinds.is_empty() { "<p>None.</p>" } else { kinds.join("\n") }}
<h2>Files</h2>
${files.join("\n")}
`
}

private fn kind(row, findings) {
    let remark = if row.is_caution { ` <em>may compile and be wrong</em>` } else { "" };
    let items = findings.map(|f| item(f.finding, `<a href="#file-${f.file}">${escaped(f.finding.path)}</a>: `));
    `<details><summary><code>${escaped(row.code)}</code> <b>${row.count}</b>${remark}</summary>${items.join("")}</details>`
}

private fn file(result, index) {
    let findings = result.findings.filter(|finding| !finding.is_allowed);
    let count = findings.reduce(|sum, finding| sum + finding.count, 0);
    let badge = if count > 0 { ` <b>${count}</b>` } else { "" };
    let items = findings.map(|finding| item(finding, "")).join("");
    // A link to something inside a closed element opens it.
    `<details><summary>${escaped(`${result.path}`)}${badge}</summary><div id="file-${index}">${items}${diff(result)}</div></details>`
}

private fn item(finding, prefix) {
    let lines = finding.places.filter(|place| place.line != ()).map(|place| `<i>${place.line}</i>${escaped(place.text)}`);
    let help = if finding.help == () { "" } else { `<p class="help">${prose(finding.help)}</p>` };
    `<section><p>${prefix}${prose(finding.message)}</p><pre>${lines.join("\n")}</pre>${help}</section>`
}

private fn diff(result) {
    if !result.is_changed { return ""; }
    let patch = fs::diff(result.path, result.source.bytes, result.source.rewritten()).text;
    let lines = escaped(patch).lines.extract(2).map(|line| switch line.get(0) {
        '+' => `<ins>${line}</ins>`,
        '-' => `<del>${line}</del>`,
        '@' => `<span class="hunk">${line}</span>`,
        _ => `<span>${line}</span>`,
    });
    `<pre class="diff">${lines.join("")}</pre>`
}

/// A message, with what it has in backticks as code.
private fn prose(text) {
    escaped(text).split("`").map(|part, index| if index % 2 == 1 { `<code>${part}</code>` } else { part }).join("")
}

private fn escaped(text) {
    text.replaced("&", "&amp;").replaced("<", "&lt;").replaced(">", "&gt;").replaced(`"`, "&quot;")
}
