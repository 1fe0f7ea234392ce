// CUDA 12's way to update an executable graph, which gives its results in one struct.
#ifndef HIP_SUPPORT_GRAPH_UPDATE_H
#define HIP_SUPPORT_GRAPH_UPDATE_H
#include <hip/hip_runtime_api.h>
#ifdef __cplusplus

namespace hip_support {
struct GraphUpdateResults {
  hipGraphExecUpdateResult result;
  hipGraphNode_t errorNode;
  // HIP does not tell which edge differs, so this is always null.
  hipGraphNode_t errorFromNode;
};
} // namespace hip_support

inline hipError_t hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph, hip_support::GraphUpdateResults *results) {
  hip_support::GraphUpdateResults found = {};
  hipError_t status = hipGraphExecUpdate(executable, graph, &found.errorNode, &found.result);
  if (results) *results = found;
  return status;
}

#endif
#endif
