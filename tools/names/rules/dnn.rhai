//! cuDNN, whose counterpart is MIOpen.

export const LIBRARY = #{
    headers: ["cudnn.*h"],
    names: ["cudnn[A-Z].*", "CUDNN_.*"],
    internal: [".*_H_*", "CUDNN_DEPRECATED.*", "CUDNN_EXTERN.*"],
    // Removed in cuDNN 8.
    elsewhere: [
        "cudnnGetRNNDescriptor",
        "cudnnGetConvolution{Forward,BackwardData,BackwardFilter}Algorithm",
        "CUDNN_CONVOLUTION_{FWD,BWD_DATA,BWD_FILTER}_{NO_WORKSPACE,PREFER_FASTEST,SPECIFY_WORKSPACE_LIMIT}",
    ],
    roc: #{
        headers: ["miopen/miopen.h"],
        any_arguments: true,
        rules: [
            // Only the second versions take cuDNN's algorithm and mode.
            ["cudnn(Softmax(?:Forward|Backward))", "miopen${1}_V2"],
            ["cudnn(.etRNNDescriptor)(?:_v6)?", "miopen${1}_V2"],
            ["cudnn(.*)", "miopen$1"],
            ["cudnn(.et)(Pooling|Tensor)([24N]d)(Descriptor.*)", "miopen$1$3$2$4"],
            ["cudnnGet(Convolution|Pooling)2d(ForwardOutputDim)", "miopenGet$1$2"],
            ["cudnnGet(Convolution.*)WorkspaceSize", "miopen${1}GetWorkSpaceSize"],
            ["cudnnConvolution(Fwd|BwdData)Algo_t", "miopenConv${1}Algorithm_t"],
            ["cudnnConvolution(Fwd|BwdData)AlgoPerf(Struct|_t)", "miopenConvAlgoPerf_t"],
            ["CUDNN(.*)", "MIOPEN$1"],
            ["CUDNN_BATCHNORM_(.*)", "miopenBN$1"],
            ["CUDNN_DATA_(.*)", "miopen$1"],
            ["CUDNN_FWD_MODE_(.*)", "miopenRNN$1"],
            ["CUDNN_(LINEAR|SKIP)_INPUT", "miopenRNN$1"],
            ["CUDNN_((?:BI|UNI)DIRECTION)AL", "miopenRNN$1"],
            ["CUDNN_OP_TENSOR_(.*)", "miopenTensorOp$1"],
        ],
        exceptions: #{
            CUDNN_ACTIVATION_IDENTITY: "miopenActivationPASTHRU",
            CUDNN_ACTIVATION_SIGMOID: "miopenActivationLOGISTIC",
            CUDNN_CONVOLUTION_BWD_DATA_ALGO_0: "miopenConvolutionBwdDataAlgoGEMM",
            CUDNN_CONVOLUTION_BWD_DATA_ALGO_1: "miopenConvolutionBwdDataAlgoDirect",
            CUDNN_CROSS_CORRELATION: "miopenConvolution",
            CUDNN_LRN_CROSS_CHANNEL_DIM1: "miopenLRNCrossChannel",
            CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING: "miopenPoolingAverage",
            CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING: "miopenPoolingAverageInclusive",
            CUDNN_RNN_ALGO_STANDARD: "miopenRNNdefault",
            CUDNN_RNN_DOUBLE_BIAS: "miopenRNNwithBias",
            CUDNN_RNN_PADDED_IO_DISABLED: "miopenRNNIONotPadded",
            CUDNN_RNN_PADDED_IO_ENABLED: "miopenRNNIOWithPadding",
            CUDNN_STATUS_BAD_PARAM: "miopenStatusBadParm",
            CUDNN_STATUS_NOT_SUPPORTED: "miopenStatusUnsupportedOp",
            cudnnContext: "miopenHandle",
            cudnnDirectionMode_t: "miopenRNNDirectionMode_t",
            cudnnFilterDescriptor_t: "miopenTensorDescriptor_t",
            cudnnFindConvolutionForwardAlgorithmEx: "miopenFindConvolutionForwardAlgorithm",
            cudnnForwardMode_t: "miopenRNNFWDMode_t",
            cudnnOpTensorOp_t: "miopenTensorOp_t",
            cudnnTensorFormat_t: "miopenTensorLayout_t",
            cudnnCreateFilterDescriptor: "miopenCreateTensorDescriptor",
            cudnnDestroyFilterDescriptor: "miopenDestroyTensorDescriptor",
        },
        lacks: [
            // miopenConvolution does not flip the filter.
            "CUDNN_CONVOLUTION",
            // These mean something else in MIOpen.
            "cudnnNormMode_t", "cudnnGetVersion",
        ],
    },
};
