// Graphs, captured and built node by node, through HIP 5's own header.
#include "common.hpp"

__device__ int variable[2];

namespace {

using Nodes = std::initializer_list<hipGraphNode_t>;

/// The parameters of a launch of `append`.
struct Append {
  int* number;
  int digit;
  void* arguments[2] = {&number, &digit};
  hipKernelNodeParams parameters{1, nullptr, reinterpret_cast<void*>(append), 1, arguments, 0};
};

hipGraph_t new_graph() {
  hipGraph_t graph = nullptr;
  OK(hipGraphCreate(&graph, 0));
  return graph;
}

hipGraphNode_t add_append(hipGraph_t graph, Nodes after, int* number, int digit) {
  hipGraphNode_t node = nullptr;
  const Append launch{number, digit};
  OK(hipGraphAddKernelNode(&node, graph, after.begin(), after.size(), &launch.parameters));
  return node;
}

hipGraphExec_t instantiate(hipGraph_t graph) {
  hipGraphExec_t executable = nullptr;
  OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  return executable;
}

int run(hipGraphExec_t executable, int* number) {
  *number = 0;
  OK(hipGraphLaunch(executable, nullptr));
  OK(hipStreamSynchronize(nullptr));
  return *number;
}

hipGraphNodeType type_of(hipGraphNode_t node) {
  hipGraphNodeType type = hipGraphNodeTypeCount;
  OK(hipGraphNodeGetType(node, &type));
  return type;
}

void dependencies() {
  int* const number = new_number();
  hipGraph_t graph = new_graph();
  hipGraphNode_t one = add_append(graph, {}, number, 1);
  hipGraphNode_t two = add_append(graph, {one}, number, 2);
  hipGraphNode_t three = add_append(graph, {one}, number, 3);
  hipGraphNode_t four = add_append(graph, {two, three}, number, 4);
  // Nodes that nothing orders run against the order of adding.
  EXPECT(run(instantiate(graph), number) == 1324);
  OK(hipGraphAddDependencies(graph, &two, &three, 1));
  EXPECT(run(instantiate(graph), number) == 1234);
  EXPECT(hipGraphAddDependencies(graph, &two, &three, 1) == hipErrorInvalidValue);
  EXPECT(hipGraphAddDependencies(new_graph(), &one, &four, 1) == hipErrorInvalidValue);

  hipGraphNode_t found[3] = {four, four, four};
  std::size_t count = 3;
  OK(hipGraphNodeGetDependentNodes(one, found, &count));
  EXPECT(count == 2 && found[0] == two && found[1] == three && found[2] == nullptr);
  OK(hipGraphGetRootNodes(graph, found, &count));
  EXPECT(count == 1 && found[0] == one);
  OK(hipGraphGetEdges(graph, nullptr, nullptr, &count));
  EXPECT(count == 5);

  hipGraphExec_t executable = nullptr;
  OK(hipGraphAddDependencies(graph, &four, &one, 1));
  EXPECT(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0) == hipErrorInvalidValue);
  OK(hipGraphRemoveDependencies(graph, &four, &one, 1));
  OK(hipGraphDestroyNode(two));
  EXPECT(run(instantiate(graph), number) == 134);
  EXPECT(hipGraphDestroyNode(two) == hipErrorInvalidValue);
}

void every_kind_of_node() {
  int* const number = new_number();
  hipGraph_t graph = new_graph();
  hipGraph_t child = new_graph();
  add_append(child, {add_append(child, {}, number, 2)}, number, 3);
  hipEvent_t event = new_event();
  int copy = 0;
  const hipMemsetParams fill{number, sizeof(int), 1, 0, 1, 1};
  const hipHostNodeParams host{append_nine, number};
  hipGraphNode_t nodes[8] = {};
  OK(hipGraphAddMemsetNode(&nodes[0], graph, nullptr, 0, &fill));
  OK(hipGraphAddChildGraphNode(&nodes[1], graph, &nodes[0], 1, child));
  OK(hipGraphAddEmptyNode(&nodes[2], graph, &nodes[1], 1));
  OK(hipGraphAddMemcpyNodeToSymbol(&nodes[3], graph, &nodes[2], 1, variable, number, 4, 4,
                                   hipMemcpyDefault));
  OK(hipGraphAddEventRecordNode(&nodes[4], graph, &nodes[3], 1, event));
  OK(hipGraphAddHostNode(&nodes[5], graph, &nodes[4], 1, &host));
  OK(hipGraphAddMemcpyNodeFromSymbol(&nodes[6], graph, &nodes[5], 1, &copy, variable, 4, 4,
                                     hipMemcpyDefault));
  OK(hipGraphAddMemcpyNode1D(&nodes[7], graph, &nodes[6], 1, number, &copy, 1, hipMemcpyDefault));
  OK(hipGraphDestroy(child));
  EXPECT(type_of(nodes[0]) == hipGraphNodeTypeMemset && type_of(nodes[1]) == hipGraphNodeTypeGraph);
  EXPECT(type_of(nodes[4]) == hipGraphNodeTypeEventRecord &&
         type_of(nodes[5]) == hipGraphNodeTypeHost);
  hipMemsetParams read{};
  OK(hipGraphMemsetNodeGetParams(nodes[0], &read));
  EXPECT(read.dst == number && read.value == 1);
  EXPECT(hipGraphMemsetNodeGetParams(nodes[1], &read) == hipErrorInvalidValue);

  hipGraphExec_t executable = instantiate(graph);
  OK(hipGraphDestroy(graph));
  EXPECT(run(executable, number) == (1239 & ~255) + 123 && copy == 123);

  // A wait node in one stream brings about what the event was recorded after in another.
  hipGraph_t waiting = new_graph();
  OK(hipGraphAddEventWaitNode(&nodes[0], waiting, nullptr, 0, event));
  add_append(waiting, {nodes[0]}, number, 5);
  hipStream_t stream = new_stream();
  append<<<1, 1, 0, stream>>>(number, 4);
  OK(hipEventRecord(event, stream));
  EXPECT(run(instantiate(waiting), number) == 45);
}

void updates() {
  int* const number = new_number();
  hipGraph_t graph = new_graph();
  hipGraphNode_t first = add_append(graph, {}, number, 1);
  hipGraphNode_t second = add_append(graph, {first}, number, 2);
  hipGraphExec_t executable = instantiate(graph);
  const Append seven{number, 7};
  OK(hipGraphKernelNodeSetParams(first, &seven.parameters));
  EXPECT(run(executable, number) == 12);

  // A launch that is queued keeps the parameters that it had.
  *number = 0;
  OK(hipGraphLaunch(executable, nullptr));
  OK(hipGraphExecKernelNodeSetParams(executable, second, &seven.parameters));
  OK(hipGraphLaunch(executable, nullptr));
  OK(hipDeviceSynchronize());
  EXPECT(*number == 1217);
  const hipHostNodeParams host{append_nine, number};
  EXPECT(hipGraphExecHostNodeSetParams(executable, second, &host) == hipErrorInvalidValue);

  hipGraph_t clone = nullptr;
  hipGraphNode_t twin = nullptr;
  OK(hipGraphClone(&clone, graph));
  OK(hipGraphNodeFindInClone(&twin, second, clone));
  hipKernelNodeParams read{};
  OK(hipGraphKernelNodeGetParams(twin, &read));
  EXPECT(read.func == append && *static_cast<int*>(read.kernelParams[1]) == 2);
  *static_cast<int*>(read.kernelParams[1]) = 5;
  OK(hipGraphKernelNodeSetParams(twin, &read));
  hipGraphNode_t culprit = nullptr;
  hipGraphExecUpdateResult result = hipGraphExecUpdateError;
  OK(hipGraphExecUpdate(executable, clone, &culprit, &result));
  EXPECT(result == hipGraphExecUpdateSuccess && run(executable, number) == 75);
  OK(hipGraphKernelNodeGetParams(second, &read));
  EXPECT(*static_cast<int*>(read.kernelParams[1]) == 2 && run(instantiate(graph), number) == 72);

  OK(hipGraphRemoveDependencies(graph, &first, &second, 1));
  EXPECT(hipGraphExecUpdate(executable, graph, &culprit, &result) ==
         hipErrorGraphExecUpdateFailure);
  EXPECT(result == hipGraphExecUpdateErrorTopologyChanged && culprit == second);
  EXPECT(run(executable, number) == 75);
}

void capture_across_streams() {
  int* const number = new_number();
  hipStream_t origin = new_stream();
  hipStream_t other = new_stream();
  hipEvent_t event = new_event();
  hipGraph_t graph = nullptr;
  for (const bool joins : {false, true}) {
    OK(hipStreamBeginCapture(origin, hipStreamCaptureModeGlobal));
    append<<<1, 1, 0, origin>>>(number, 1);
    OK(hipEventRecord(event, origin));
    OK(hipStreamWaitEvent(other, event, 0));
    append<<<1, 1, 0, other>>>(number, 9);
    EXPECT(hipStreamEndCapture(other, &graph) == hipErrorStreamCaptureUnmatched);
    OK(hipEventRecord(event, other));
    if (joins) OK(hipStreamWaitEvent(origin, event, 0));
    append<<<1, 1, 0, origin>>>(number, 2);
    EXPECT(hipStreamEndCapture(origin, &graph) ==
           (joins ? hipSuccess : hipErrorStreamCaptureUnjoined));
  }
  hipStreamCaptureStatus status = hipStreamCaptureStatusActive;
  OK(hipStreamIsCapturing(other, &status));
  OK(hipDeviceSynchronize());
  EXPECT(status == hipStreamCaptureStatusNone && *number == 0);
  EXPECT(run(instantiate(graph), number) == 192);

  OK(hipStreamBeginCapture(origin, hipStreamCaptureModeGlobal));
  OK(hipEventRecord(event, origin));
  EXPECT(hipEventSynchronize(event) == hipErrorCapturedEvent);
  EXPECT(hipStreamEndCapture(origin, &graph) == hipErrorStreamCaptureInvalidated);
}

void capture_with_more() {
  int* const number = new_number();
  hipStream_t stream = new_stream();
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  void* memory = nullptr;
  hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
  OK(hipThreadExchangeStreamCaptureMode(&mode));
  OK(hipMalloc(&memory, 4));
  OK(hipThreadExchangeStreamCaptureMode(&mode));

  OK(hipMallocAsync(&memory, 4, stream));
  OK(hipMemsetD32Async(memory, 6, 1, stream));
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  hipGraph_t graph = nullptr;
  const hipGraphNode_t* last = nullptr;
  std::size_t count = 0;
  OK(hipStreamGetCaptureInfo_v2(stream, &status, nullptr, &graph, &last, &count));
  EXPECT(status == hipStreamCaptureStatusActive && count == 1);
  hipGraphNode_t added = add_append(graph, {*last}, static_cast<int*>(memory), 7);
  OK(hipStreamUpdateCaptureDependencies(stream, &added, 1, hipStreamSetCaptureDependencies));
  OK(hipMemcpyAsync(number, memory, 4, hipMemcpyDeviceToHost, stream));
  OK(hipFreeAsync(memory, stream));
  OK(hipStreamEndCapture(stream, &graph));

  hipGraphExec_t executable = instantiate(graph);
  for (int time = 0; time < 2; ++time) EXPECT(run(executable, number) == 67);
  std::size_t before = 0;
  std::size_t all = 0;
  OK(hipMemGetInfo(&before, &all));
  EXPECT(all - before == 4);
}

}  // namespace

int main(int argc, char** argv) {
  return run_case(argc, argv,
                  {CASE(dependencies), CASE(every_kind_of_node), CASE(updates),
                   CASE(capture_across_streams), CASE(capture_with_more)});
}
