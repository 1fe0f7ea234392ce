//! C++17 removed the hint `register`. nvcc still accepts it, and clang does so only where it names a register.
import "hipify/syntax" as syntax;

fn rules(set) {
    set.rewrite("register", |m| drop_hint(m.span()));
}

private fn drop_hint(keyword) {
    let statement = keyword.statement;
    let names_one = "asm" in statement || "__asm__" in statement;
    if syntax::is_cuda(keyword.source) && keyword.next.kind == "identifier" && !names_one { keyword.remove_word(); }
}
