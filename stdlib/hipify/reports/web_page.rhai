//! `--report`: one web page that needs no other file, and no script to read it.
import "hipify/reports/ranking" as ranking;
import "hipify/reports/summary" as summary;

/// The page for the results of a run on `inputs` that kept its sources.
fn html(results, inputs, is_written) {
    let root = project_folder(inputs);
    let entries = ranking::entries(results, root);
    // The filters know a folder by a class with its number, since a name may hold anything.
    let classes = #{};
    for (folder, index) in ranking::groups(entries, "folder") { classes[folder.name] = `in-${index}`; }
    for index in 0..entries.len() { entries[index].class = classes[entries[index].folder]; }
    let folders = ranking::groups(entries, "folder");
`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>CUDA to HIP</title>
<style>${library::read("hipify/reports/web_page.css").text}${classes.values().map(|name| folder_style(name)).join("")}</style>
<h1>CUDA to HIP</h1>
<p>${summary::headline(results, entries, is_written, 0)}</p>
${if entries.is_empty() { "" } else { filters(entries, folders) + folder_table(folders) + causes(entries) }}
<h2>Files</h2>
${files(results, entries, root)}
`
}

/// The deepest folder that holds all the inputs.
private fn project_folder(inputs) {
    let root = fs::path(inputs[0]);
    if !fs::is_folder(root) { root = root.parent; }
    for input in inputs {
        while fs::path(input).relative_to(root) == () && root.name != "" { root = root.parent; }
    }
    root
}

private fn folder_style(name) {
    `body:has(option.${name}:checked) .filtered:not(.${name}) { display: none; }` + "\n"
}

private fn filters(entries, folders) {
    let boxes = [];
    for kind in ranking::KINDS {
        let count = ranking::places(ranking::of_kind(entries, kind.name));
        boxes.push(`<label><input type="checkbox" id="show-${kind.name}" checked> ${kind.title} (${count})</label>`);
    }
    let choices = folders.map(|folder| `<option class="${folder.entries[0].class}">${escaped(folder.name)}</option>`);
    `<form>${boxes.join("")}<label>Folder <select><option>all</option>${choices.join("")}</select></label></form>`
}

private fn folder_table(folders) {
    let titles = ranking::KINDS.map(|kind| `<th>${kind.title}</th>`);
    let rows = [];
    for folder in folders {
        let cells = "";
        for kind in ranking::KINDS { cells += `<td>${ranking::places(ranking::of_kind(folder.entries, kind.name))}</td>`; }
        rows.push(`<tr class="filtered ${folder.entries[0].class}"><td>${escaped(folder.name)}</td>${cells}</tr>`);
    }
    `<h2>By folder</h2><table><tr><th>Folder</th>${titles.join("")}</tr>${rows.join("\n")}</table>`
}

private fn causes(entries) {
    let parts = [];
    for kind in ranking::KINDS {
        let codes = ranking::groups(ranking::of_kind(entries, kind.name), "code").map(|code| cause(code));
        if !codes.is_empty() { parts.push(`<div class="${kind.name}"><h2>${kind.title}</h2>${codes.join("\n")}</div>`); }
    }
    parts.join("\n")
}

private fn cause(code) {
    let classes = ranking::groups(code.entries, "class").map(|group| group.name).join(" ");
    let items = code.entries.map(|entry| item(entry, `<a href="#file-${entry.file}">${escaped(entry.path)}</a>: `));
    `<details class="filtered ${classes}"><summary><code>${escaped(code.name)}</code> <b>${code.count}</b></summary>${items.join("")}</details>`
}

/// The files with findings in the order of the work, and then those that only changed.
private fn files(results, entries, root) {
    let parts = [];
    for group in ranking::groups(entries, "path") {
        let index = group.entries[0].file;
        parts.push(file(results[index], index, group.name, group.entries));
    }
    for (result, index) in results {
        if !result.is_changed || result.findings.some(|finding| !finding.is_allowed) { continue; }
        parts.push(file(result, index, `${result.path.relative_to(root) ?? result.path}`, []));
    }
    parts.join("\n")
}

private fn file(result, index, path, entries) {
    let count = ranking::places(ranking::work(entries));
    let badge = if count > 0 { ` <b>${count}</b>` } else { "" };
    let items = entries.map(|entry| item(entry, "")).join("");
    // A link to something inside a closed element opens it.
    let body = `<div id="file-${index}">${items}${diff(result)}</div>`;
    `<details class="filtered ${entries.get(0)?.class ?? ""}"><summary>${escaped(path)}${badge}</summary>${body}</details>`
}

private fn item(entry, prefix) {
    let finding = entry.finding;
    let lines = finding.places.filter(|place| place.line != ()).map(|place| `<i>${place.line}</i>${escaped(place.text)}`);
    let help = if (finding.help ?? "") == "" { "" } else { `<p class="help">${prose(finding.help)}</p>` };
    `<section class="filtered ${entry.kind} ${entry.class}"><p>${prefix}${prose(finding.message)}</p><pre>${lines.join("\n")}</pre>${help}</section>`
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
