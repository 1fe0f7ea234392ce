//! The CMake files above a file, which set up the build that it is part of.
import "rewrite/additions" as additions;

/// The texts of the `CMakeLists.txt` files in the folders from the top of the project down to, but without, this file.
fn lists(path, tops) {
    let top = additions::top_of(tops, path);
    let texts = [];
    let folder = fs::resolve(path.parent);
    while top != () {
        let lists = folder.join("CMakeLists.txt");
        if fs::exists(lists) && lists != fs::resolve(path) { texts.push(fs::read_text(lists)); }
        if folder == top { break; }
        folder = folder.parent;
    }
    texts
}
