//! Launches from a configuration, and dependent launches: `support/launch_config.h`.
import "hipify/support" as support;

// What the header has, by CUDA's names.
export const ON_HOST = #{
    cudaLaunchConfig_t: "LaunchConfig", cudaLaunchConfig_st: "LaunchConfig",
    cudaLaunchAttribute: "LaunchAttribute", cudaLaunchAttribute_st: "LaunchAttribute",
    cudaLaunchKernelEx: "launch", cudaLaunchKernelExC: "launch_packed",
    cudaLaunchAttributeProgrammaticStreamSerialization: "dependent_launch",
};
export const ON_DEVICE = #{
    cudaGridDependencySynchronize: "wait_for_earlier_kernel", cudaTriggerProgrammaticLaunchCompletion: "release_later_kernel",
};

// Code that also has one of these needs the types of ROCm 7.
export const BEYOND = `
    cudaLaunchAttributeValue cudaLaunchAttributeClusterDimension cudaLaunchAttributeClusterSchedulingPolicyPreference
    cudaLaunchAttributeMemSyncDomain cudaLaunchAttributeMemSyncDomainMap cudaLaunchAttributeSynchronizationPolicy
    cudaLaunchAttributeIgnore cudaOccupancyMaxActiveClusters cudaOccupancyMaxPotentialClusterSize
`;

fn rules(set) {
    set.watch(global::BEYOND.words + global::ON_HOST.keys());
    set.survey(|project| find_beyond(project));
    set.rewrite(global::ON_HOST.keys(), |m| if !m.span().source.has_mark("rocm-launch-types") { supply(m.span(), global::ON_HOST) });
    set.rewrite(global::ON_DEVICE.keys(), |m| supply(m.span(), global::ON_DEVICE));
}

/// Files that share a header must agree on the types. The support header is C++, so C needs ROCm 7's too.
private fn find_beyond(project) {
    let users = project.using(global::ON_HOST.keys());
    if users.is_empty() { return; }
    let beyond = project.using(global::BEYOND.words) + project.reaching(users).filter(|file| file.path.extension == "c");
    while !beyond.is_empty() {
        beyond = project.reached(project.reaching(beyond)).filter(|file| file in users && !file.has_mark("rocm-launch-types"));
        for file in beyond { file.mark("rocm-launch-types"); }
    }
}

private fn supply(name, names) {
    support::need(name, "launch_config.h");
    "hip_support::" + names[name.text]
}
