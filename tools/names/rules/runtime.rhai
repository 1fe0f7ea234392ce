//! The CUDA runtime API.

export const LIBRARY = #{
    headers: [
        "cuda_(runtime|runtime_api|device_runtime_api|profiler_api|[a-z]+_interop).h",
        "(driver|library|texture|surface)_types.h",
        "(channel_descriptor|driver_functions).h",
    ],
    names: ["(make_)?cuda[A-Z].*", "CUDA_([RC]|EGL|IPC|EMULATION)_.*", "libraryPropertyType(_t)?"],
    internal: [".*_ptsz", "cudaCG[GS][ey].*"],
    elsewhere: [
        "cudaConfigureCall", "cudaSetupArgument", "cudaLaunch",
        "cudaD3D{9,10,11}{GetDevice,GetDevices,GetDirect3DDevice,SetDirect3DDevice}",
        "cudaD3D{9,10,11}DeviceList{,All,CurrentFrame,NextFrame}",
        "cudaD3D{9,10}{MapResources,UnmapResources,RegisterResource,UnregisterResource}",
        "cudaD3D{9,10}ResourceGetMapped{Array,Pitch,Pointer,Size}",
        "cudaGraphicsD3D{9,10,11}RegisterResource",
    ],
    hip: #{
        headers: ["hip/.*", "cyhip.pxd"],
        rules: [
            // Allocation flags go with hipHostMalloc, which every release has.
            ["cudaHostAlloc(.+)", "hipHostMalloc$1"],
            ["(make_)?cuda(.*)", "${1}hip$2"],
            ["cuda(.*)", "hip${1}_t"],
            ["cuda(.*)_t", "hip$1"],
            ["CUDA_(.*)", "HIP_$1"],
            ["cudaDevAttr(.*)", "hipDeviceAttribute$1"],
            // For most kinds of image, one attribute stands for every dimension.
            ["cudaDevAttr(Max.*?)(?:ped)?(?:Width|Height|Depth|Pitch)(Alt)?", "hipDeviceAttribute$1$2"],
            ["cudaJit(.*)", "hipJitOption$1"],
            ["cudaThread(.*)", "hipDevice$1"],
        ],
        suffixes: ["_v1", "V2", "_st", "_enum"],
        exceptions: #{
            CUDA_R_8F_UE4M3: "HIP_R_8F_E4M3",
            cudaDevAttrGlobalMemoryBusWidth: "hipDeviceAttributeMemoryBusWidth",
            cudaDevAttrGpuOverlap: "hipDeviceAttributeAsyncEngineCount",
            cudaDevAttrMaxSharedMemoryPerBlockOptin: "hipDeviceAttributeSharedMemPerBlockOptin",
            cudaDevAttrReserved94: "hipDeviceAttributeCanUseStreamWaitValue",
            cudaDevP2PAttrCudaArrayAccessSupported: "hipDevP2PAttrHipArrayAccessSupported",
            cudaDeviceAttr: "hipDeviceAttribute_t",
            cudaDeviceBlockingSync: "hipDeviceScheduleBlockingSync",
            cudaLaunch: "hipLaunchByPtr",
            cudaPointerAttributes: "hipPointerAttribute_t",
            cudaThreadExit: "hipDeviceReset",
            libraryPropertyType: "hipLibraryPropertyType",
            libraryPropertyType_t: "hipLibraryPropertyType",

            // HIP names its errors after the driver API's.
            cudaErrorCudartUnloading: "hipErrorDeinitialized",
            cudaErrorDeviceAlreadyInUse: "hipErrorContextAlreadyInUse",
            cudaErrorDeviceUninitialized: "hipErrorInvalidContext",
            cudaErrorECCUncorrectable: "hipErrorECCNotCorrectable",
            cudaErrorInvalidKernelImage: "hipErrorInvalidImage",
            cudaErrorInvalidPtx: "hipErrorInvalidKernelFile",
            cudaErrorNoKernelImageForDevice: "hipErrorNoBinaryForGpu",
            cudaErrorSymbolNotFound: "hipErrorNotFound",
            cudaErrorUnmapBufferObjectFailed: "hipErrorUnmapFailed",

            // The names that the rules would find are deprecated.
            cudaErrorInitializationError: "hipErrorNotInitialized",
            cudaErrorInvalidResourceHandle: "hipErrorInvalidHandle",
            cudaErrorMapBufferObjectFailed: "hipErrorMapFailed",
            cudaErrorMemoryAllocation: "hipErrorOutOfMemory",
            cudaFreeHost: "hipHostFree",
            cudaMallocHost: "hipHostMalloc",

            // hipUUID_t is the struct's tag, which C cannot use alone.
            cudaUUID_t: "hipUUID",
        },
    },
    // rocBLAS has its own names for the element types.
    roc: #{
        headers: ["rocblas/.*"],
        rules: [
            ["cudaDataType(_t)?", "rocblas_datatype"],
            ["CUDA_([RC])_([0-9]+)(BF|[FIU])", "rocblas_datatype_$3$2$1"],
        ],
        // rocBLAS's 8-bit floats have another bias.
        lacks: [".*_8B?F"],
    },
};
