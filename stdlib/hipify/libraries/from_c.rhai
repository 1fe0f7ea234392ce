//! Libraries' headers that a C file reads. Some of AMD's use a type's name that they declare only for C++.

// The mark of each such include, with what must precede it. C lets a typedef be repeated, so these
// do no harm with a release that has them.
export const TYPEDEFS = #{
    "rand-include": "typedef unsigned short __half;",
    "dnn-include": "typedef struct miopenTensorArgument_t miopenTensorArgument_t;",
};

fn rules(set) {
    set.finish(global::TYPEDEFS.keys(), |source| declare_types(source));
}

private fn declare_types(source) {
    let file = source.file;
    if !file.project.reaching([file]).some(|reader| reader.path.extension == "c") { return; }
    for label in global::TYPEDEFS.keys() {
        let lines = "#ifndef __cplusplus\n" + global::TYPEDEFS[label] + " /* AMD's header needs this in C */\n#endif\n";
        for include in source.marked(label) { include.directive.insert_before(lines); }
    }
}
