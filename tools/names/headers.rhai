//! One vendor's headers, and what they declare.

import "./declarations" as declarations;
import "./patterns" as patterns;

/// Reads the files below `folders` whose paths end as one of `wanted` says.
fn read(folders, wanted) {
    let is_wanted = path_filter(wanted);
    let paths = [];
    for folder in folders {
        for entry in fs::walk(folder) {
            if entry.kind != "folder" && is_wanted.matches(`${entry.path}`) { paths.push(entry.path); }
        }
    }
    paths.par_map(|path| #{ path: `${path}`, declarations: declarations::read(path) })
}

/// A map from each name that the `wanted` ones of `headers` declare to all its shapes.
fn shapes(headers, wanted) {
    let is_wanted = path_filter(wanted);
    let shapes = #{};
    let aliases = [];
    for header in headers {
        if !is_wanted.matches(header.path) { continue; }
        for declaration in header.declarations {
            let name = declaration[0];
            let shape = declaration[1];
            if shape.starts_with("alias/") {
                aliases.push([name, shape.split("/")[1]]);
            } else if name !in shapes {
                shapes[name] = [shape];
            } else if shape !in shapes[name] {
                shapes[name].push(shape);
            }
        }
    }
    for alias in aliases {
        if alias[1] in shapes { shapes[alias[0]] += shapes[alias[1]]; } else { shapes[alias[1]] = shapes[alias[0]]; }
    }
    // A macro could stand for anything, so any other shape says more.
    for name in shapes.keys() {
        let known = shapes[name].filter(|shape| shape != "macro");
        if !known.is_empty { shapes[name] = known; }
    }
    shapes
}

private fn path_filter(wanted) {
    patterns::any_of(wanted.map(|pattern| `(?:.*/)?(?:${pattern})`))
}
