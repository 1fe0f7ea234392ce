//! Calls of cuDNN whose counterparts in MIOpen take other arguments.
//! `signatures.tsv` is derived from the headers, and `miopen_calls.tsv` has the calls that can be adapted.
import "hipify/syntax" as syntax;
import "hipify/tsv" as tsv;

// These compile once they are adapted, and MIOpen asks more of their callers than cuDNN does.
export const CONVOLUTIONS = "cudnnConvolutionForward cudnnConvolutionBackwardData cudnnConvolutionBackwardFilter cudnnConvolutionBiasActivationForward";

// What else a person must know to adapt a call.
export const REMEDIES = #{
    cudnnSetTensor4dDescriptor: "for a format other than NCHW, call `miopenSetNdTensorDescriptorWithLayout`",
    cudnnSetFilter4dDescriptor: "for a format other than NCHW, call `miopenSetNdTensorDescriptorWithLayout`",
    cudnnSetConvolution2dDescriptor: "MIOpen's convolution is a cross-correlation: for a true convolution, flip the filter",
    cudnnPoolingBackward: "give it the workspace of a `miopenPoolingForward` with `do_backward` set",
};

// Functions that the name table gives no counterpart, each with the one of MIOpen's that does its work.
export const NEAREST = #{
    miopenSet4dTensorDescriptor: "cudnnSetFilter4dDescriptor",
    miopenGet4dTensorDescriptor: "cudnnGetFilter4dDescriptor",
    miopenSetTensorDescriptor: "cudnnSetTensorNdDescriptor cudnnSetFilterNdDescriptor",
    miopenSetNdTensorDescriptorWithLayout: "cudnnSetTensorNdDescriptorEx",
    miopenGetTensorDescriptor: "cudnnGetTensorNdDescriptor cudnnGetFilterNdDescriptor",
    miopenGetTensorNumBytes: "cudnnGetTensorSizeInBytes cudnnGetFilterSizeInBytes",
    miopenOpTensor: "cudnnAddTensor",
    miopenInitConvolutionDescriptor: "cudnnSetConvolution2dDescriptor",
    miopenInitConvolutionNdDescriptor: "cudnnSetConvolutionNdDescriptor",
    miopenGetConvolutionDescriptor: "cudnnGetConvolution2dDescriptor",
    miopenConvolutionBackwardWeights: "cudnnConvolutionBackwardFilter",
    miopenConvolutionBackwardWeightsGetWorkSpaceSize: "cudnnGetConvolutionBackwardFilterWorkspaceSize",
    miopenFindConvolutionForwardAlgorithm: "cudnnGetConvolutionForwardAlgorithm cudnnGetConvolutionForwardAlgorithm_v7",
    miopenFindConvolutionBackwardDataAlgorithm: `cudnnGetConvolutionBackwardDataAlgorithm cudnnGetConvolutionBackwardDataAlgorithm_v7
        cudnnFindConvolutionBackwardDataAlgorithmEx`,
    miopenFindConvolutionBackwardWeightsAlgorithm: `cudnnGetConvolutionBackwardFilterAlgorithm cudnnGetConvolutionBackwardFilterAlgorithm_v7
        cudnnFindConvolutionBackwardFilterAlgorithm cudnnFindConvolutionBackwardFilterAlgorithmEx`,
    miopenBatchNormalizationForwardTraining: "cudnnBatchNormalizationForwardTrainingEx",
    miopenBatchNormalizationBackward: "cudnnBatchNormalizationBackwardEx",
};

fn rules(set) {
    set.rewrite(global::NEAREST.values().join(" ").words, |m| flag_nearest(m.span()));
    // The last rule that matches comes first, so these findings are only for what no row adapts.
    for row in tsv::rows("hipify/libraries/signatures.tsv") {
        let parameters = row.cells[2];
        set.rewrite(row.cells[0], |m| flag_arguments(m.span(), parameters));
    }
    // cuDNN 8 removed this one, so its headers do not have it.
    set.rewrite("cudnnGetRNNDescriptor", |m| flag_arguments(m.span(), "rnnDesc hiddenSize layer dropoutDesc inputMode dirMode rnnMode biasMode algoMode dataType"));
    let adapted = [];
    for row in tsv::rows("hipify/libraries/miopen_calls.tsv") {
        set.written_at("hipify/libraries/miopen_calls.tsv", row.line).rewrite(row.cells[0], row.cells[1]);
        adapted.push(row.cells[0].split("(")[0]);
    }
    set.rewrite(global::CONVOLUTIONS.words, |m| flag_convolution(m.span()));
    set.rewrite("cudnnConvolutionBackwardBias", |m| flag_bias(m.span()));
    set.rewrite(["cudnnSetActivationDescriptor($args...)", "cudnnSetPooling2dDescriptor($args...)"], |m| note_nan(m.args.arguments.get(2)));
    set.rewrite(adapted, |m| keep_declaration(m.span()));
}

private fn flag_arguments(name, parameters) {
    let counterpart = name.source.rules.renamed(name.text);
    let help = global::REMEDIES.get(name.text) ?? `it takes (${parameters.words.join(", ")})`;
    name.warn("other-arguments", "`" + counterpart + "` takes other arguments than `" + name.text + "`", help);
}

/// The name stays, and returning it stops the name table from saying that it has no counterpart.
private fn flag_nearest(name) {
    let nearest = global::NEAREST.keys().find(|key| name.text in global::NEAREST[key].words);
    let help = global::REMEDIES.get(name.text) ?? "call that function, as <miopen/miopen.h> describes it";
    name.warn("other-arguments", "MIOpen does the work of `" + name.text + "` with `" + nearest + "`, which takes other arguments", help);
    name.text
}

private fn flag_convolution(name) {
    name.caution(
        "miopen-convolution",
        "MIOpen's convolution needs a search before it, and in 2D takes only alpha = 1 and beta = 0",
        "call the matching `miopenFindConvolution…Algorithm` first, and pass the algorithm that it finds",
    );
}

private fn flag_bias(name) {
    name.caution("miopen-convolution", "MIOpen's gradient of a bias takes only alpha = 1 and beta = 0", "to scale or accumulate, use `miopenOpTensor` afterwards");
}

private fn note_nan(option) {
    if option == () || option == "CUDNN_NOT_PROPAGATE_NAN" { return; }
    option.note("miopen-nan", "MIOpen has no such option here, so a NaN may not reach the output", "test the input for NaN, if you rely on that");
}

/// A project's own stub or wrapper of this name stays, and so do its calls.
private fn keep_declaration(name) {
    if name.next == "(" && syntax::is_declaration(name) { name.source.keep(name.text); }
}
