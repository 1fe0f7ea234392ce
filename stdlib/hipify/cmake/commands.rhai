//! Commands that run nvcc themselves. In a port they run its stand-in, which takes nvcc's flags as they are.
import "hipify/cmake/packages" as packages;
import "hipify/support" as support;
import "hipify/syntax" as syntax;
import "rewrite/additions" as additions;

const NAMES_NVCC = text::regex(`COMMAND\s+\S*(_NVCC_EXECUTABLE\}|CMAKE_CUDA_COMPILER\}|\bnvcc)["\s)]`);

// The stand-in builds for the same GPUs as the targets. With none, it chooses as it does under Make.
const GPUS = " \"-arch=$<JOIN:${CMAKE_HIP_ARCHITECTURES},$<COMMA>>\"";

fn runs_programs(word) {
    word.command_name in ["add_custom_command", "add_custom_target", "execute_process", "add_test"]
}

/// Converts a `word` that names nvcc, or a variable that holds its path, in a command that runs programs.
fn convert_nvcc(word) {
    if word.text.ends_with(support::FOLDER + "/nvcc") { return need_stand_in(word); }
    let is_program = word.item.previous == "COMMAND";
    let folder = support::way_from(word.source.path, word.source.rules.options.tops);
    if folder == () || !is_program || !packages::knows_own_folder(word) {
        // The variable is now empty, and make ignores the failure of a command that starts with `-`.
        if word.is_read { word.enclosing.replace("nvcc"); }
        let help = "run HIP's compiler with `-x hip --offload-arch=gfx90a`; `--cuda-device-only` stands for `-fatbin`, `-cubin` and `-ptx`";
        return word.warn("nvcc-command", "this command runs nvcc itself, so its flags are left as they are", help);
    }
    need_stand_in(word);
    let gpus = if word.command_name.starts_with("add_custom_") { global::GPUS } else { "" };
    word.item.replace("\"${CMAKE_CURRENT_LIST_DIR}/" + folder + `nvcc"` + gpus);
    word.note("nvcc-command", "this command now runs the port's stand-in for nvcc, which takes nvcc's flags", "");
}

private fn need_stand_in(word) {
    for name in ["nvcc", "hip.sh"] { additions::need(word, name); }
}

/// Whether `flag` is stored in a variable that this file gives to such commands alone.
fn is_for_command(flag) {
    let source = flag.source;
    let name = flag.assigned.text;
    name != "" && syntax::once(flag, "runs nvcc", || global::NAMES_NVCC.matches(source.bytes.text))
        && syntax::once(flag, `only nvcc reads ${name}`, || readers(source, name) == ["nvcc"])
}

/// What reads the variable `name`, itself or through other variables: "nvcc", "other", both or neither.
private fn readers(source, name) {
    let found = #{};
    let names = [name];
    let index = 0;
    while index < names.len() {
        name = names[index];
        index += 1;
        // CMake and FindCUDA read their own variables unseen.
        if !name.is_identifier || name.starts_with("CMAKE_") || name.starts_with("CUDA_NVCC_FLAGS") { return ["other"]; }
        for m in source.find(name) {
            let word = m.head();
            if !word.is_read || word.command_name in ["message", "if", "elseif"] { continue; }
            let copy = if word.command_name == "separate_arguments" { word.command_arguments[0] } else { word.assigned };
            if copy.is_empty {
                found[if runs_programs(word) && global::NAMES_NVCC.matches(word.command.text) { "nvcc" } else { "other" }] = true;
            } else if copy.text !in names {
                names.push(copy.text);
            }
        }
    }
    found.keys()
}
