//! Fills the tables and the port's choices into the support files that build files use.
import "hipify/builds/tables" as tables;

// A build must work where there is no GPU, as in CI. ROCm 6 and 7 support this one, and it has texture units.
export const FALLBACK_GPU = "gfx90a";

// What nvcc accepts and clang refuses or, in a build with -Werror, warns about.
export const FORGIVING = `
    -Wno-error=c++11-narrowing -Wno-error=register -Wno-error=dynamic-exception-spec
    -Wno-error=reserved-user-defined-literal -Wno-error=parentheses -Wno-unused-result -Wno-unused-value
`;

/// The `texts` of support files, by name, with each `@NAME@` filled in.
fn filled(texts, options) {
    for name in texts.keys().filter(|name| name in ["nvcc", "hip.cmake"]) {
        texts[name].replace("@GPUS@", options.gpus.join(" "));
        texts[name].replace("@FALLBACK_GPU@", global::FALLBACK_GPU);
        texts[name].replace("@FORGIVING@", global::FORGIVING.words.join(" "));
    }
    if texts.contains("nvcc") {
        texts.nvcc.replace("@FLAGS@", tables::flags().map(|row| flag_case(row)).join("\n    "));
        texts.nvcc.replace("@LIBRARIES@", tables::libraries(options.roc).map(|row| library_case(row)).join("\n    "));
    }
    if texts.contains("toolkit.sh") {
        texts["toolkit.sh"].replace("@LIBRARIES@", tables::libraries(options.roc).map(|row| `library "${row.link}" ${row.cuda}`).join("\n"));
    }
    texts
}

private fn flag_case(row) {
    let steps = switch row.value { "" => [], "listed" if row.script == "" => ["peek"], _ => ["take"] };
    if row.script != "" {
        steps.push(row.script);
    } else if "%" in row.hip {
        let prefix = row.hip.replaced("%", "");
        steps.push(if row.value == "list" { `each "joined ${prefix}"` } else { `add "${prefix}$value"` });
    } else if row.hip != "" {
        steps.push(if row.value == "" { "add " } else if row.value == "listed" { "if_listed " } else { "by_value " } + row.hip);
    }
    [row.nvcc.join("|") + ")", steps.join("; "), ";;"].filter(|part| part != "").join(" ")
}

private fn library_case(row) {
    row.cuda.words.join("|") + if row.link == "" { ") ;;" } else { `) add -l${row.link} ;;` }
}
