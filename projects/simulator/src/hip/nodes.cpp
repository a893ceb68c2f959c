// HIP's calls that add each kind of node to a graph, and read or change its parameters.
#include <algorithm>

#include "hip/modules.hpp"

namespace andesite::detail::sim::hip {
namespace {

/// Makes a node's operation. It is given the one that it replaces, or an empty one.
using Maker = std::function<Operation(Runtime&, const Operation&)>;

void check_type(NodeType type, NodeType wanted) {
  require(type == wanted, hipErrorInvalidValue, "the node is of another kind");
}

Status add_node(const char* name, Node** node, Graph* graph, Node* const* dependencies,
                std::size_t count, const Maker& make) {
  return call(name, [&](Runtime& runtime) {
    output(node) = nullptr;
    *node = runtime.graphs.add(graph, node_list(dependencies, count), make(runtime, {}));
  });
}

void replace(Runtime& runtime, Operation& operation, const Maker& make) {
  Operation next = make(runtime, operation);
  check_type(operation.type, next.type);
  operation = std::move(next);
}

Status set_node(const char* name, Node* node, const Maker& make) {
  return call(name,
              [&](Runtime& runtime) { replace(runtime, runtime.graphs.at(node).operation, make); });
}

Status set_step(const char* name, GraphExec* executable, Node* node, const Maker& make) {
  return call(name, [&](Runtime& runtime) {
    GraphExec::Step& step = runtime.executable_graphs.at(executable)->step_of(node);
    require(step.type != NodeType::graph, hipErrorInvalidValue, "the node is of another kind");
    replace(runtime, step.operations.front(), make);
  });
}

template <class Parameters>
Parameters& parameters_of(const Runtime& runtime, Node* node, NodeType type) {
  Operation& operation = runtime.graphs.at(node).operation;
  check_type(operation.type, type);
  return std::any_cast<Parameters&>(operation.parameters);
}

template <class Parameters>
Status get_node(const char* name, Node* node, NodeType type, Parameters* parameters) {
  return call(name, [&](Runtime& runtime) {
    output(parameters) = parameters_of<Parameters>(runtime, node, type);
  });
}

Maker kernel_node(const KernelParameters* kernel) {
  return [=](Runtime& runtime, const Operation& old) {
    const auto* const before = std::any_cast<KernelNode>(&old.parameters);
    return kernel_operation(runtime, input(kernel), before != nullptr && before->is_cooperative);
  };
}

Maker copy_node(const Copy3D* copy) {
  return [=](Runtime& runtime, const Operation&) { return copy_operation(runtime, input(copy)); };
}

Maker copy_node(void* to, const void* from, u64 bytes, int kind) {
  return [=](Runtime& runtime, const Operation&) {
    return copy_operation(runtime, linear_copy(to, from, bytes, kind));
  };
}

Maker to_symbol_node(const void* symbol, const void* from, u64 bytes, u64 offset, int kind) {
  return [=](Runtime& runtime, const Operation&) {
    void* const to = part_of_variable(runtime, symbol, offset, bytes);
    return copy_operation(runtime, linear_copy(to, from, bytes, kind));
  };
}

Maker from_symbol_node(void* to, const void* symbol, u64 bytes, u64 offset, int kind) {
  return [=](Runtime& runtime, const Operation&) {
    const void* const from = part_of_variable(runtime, symbol, offset, bytes);
    return copy_operation(runtime, linear_copy(to, from, bytes, kind));
  };
}

Maker fill_node(const FillParameters* fill) {
  return [=](Runtime& runtime, const Operation&) { return fill_operation(runtime, input(fill)); };
}

Maker host_node(const HostParameters* host) {
  return [=](Runtime&, const Operation&) { return host_operation(input(host)); };
}

Maker event_node(NodeType type, Event* event) {
  return [=](Runtime& runtime, const Operation&) { return event_operation(runtime, type, event); };
}

}  // namespace

Status hipGraphAddEmptyNode(Node** node, Graph* graph, Node* const* after, std::size_t count) {
  return add_node(__func__, node, graph, after, count,
                  [](Runtime&, const Operation& empty) { return empty; });
}

Status hipGraphAddChildGraphNode(Node** node, Graph* graph, Node* const* after, std::size_t count,
                                 Graph* child) {
  return add_node(__func__, node, graph, after, count, [=](Runtime&, const Operation&) {
    return Operation{.type = NodeType::graph, .parameters = child};
  });
}

Status hipGraphChildGraphNodeGetGraph(Node* node, Graph** child) {
  return get_node(__func__, node, NodeType::graph, child);
}

Status hipGraphExecChildGraphNodeSetParams(GraphExec* executable, Node* node, Graph* child) {
  return call(__func__, [&](Runtime& runtime) {
    GraphExec::Step& step = runtime.executable_graphs.at(executable)->step_of(node);
    check_type(step.type, NodeType::graph);
    std::vector<Operation> operations = runtime.graphs.instantiate(child).operations();
    require(std::ranges::equal(operations, step.operations, {}, &Operation::type, &Operation::type),
            hipErrorInvalidValue, "the graph has other nodes than the child");
    step.operations = std::move(operations);
  });
}

Status hipGraphKernelNodeGetParams(Node* node, KernelParameters* kernel) {
  return call(__func__, [&](Runtime& runtime) {
    auto& own = parameters_of<KernelNode>(runtime, node, NodeType::kernel);
    own.pointers.clear();
    for (const std::size_t offset : own.offsets)
      own.pointers.push_back(own.arguments.data() + offset);
    output(kernel) = own.parameters;
    kernel->kernelParams = own.pointers.data();
    kernel->extra = nullptr;
  });
}

Status hipGraphAddKernelNode(Node** node, Graph* graph, Node* const* after, std::size_t count,
                             const KernelParameters* kernel) {
  return add_node(__func__, node, graph, after, count, kernel_node(kernel));
}

Status hipGraphKernelNodeSetParams(Node* node, const KernelParameters* kernel) {
  return set_node(__func__, node, kernel_node(kernel));
}

Status hipGraphExecKernelNodeSetParams(GraphExec* executable, Node* node,
                                       const KernelParameters* kernel) {
  return set_step(__func__, executable, node, kernel_node(kernel));
}

Status hipGraphMemsetNodeGetParams(Node* node, FillParameters* fill) {
  return get_node(__func__, node, NodeType::fill, fill);
}

Status hipGraphAddMemsetNode(Node** node, Graph* graph, Node* const* after, std::size_t count,
                             const FillParameters* fill) {
  return add_node(__func__, node, graph, after, count, fill_node(fill));
}

Status hipGraphMemsetNodeSetParams(Node* node, const FillParameters* fill) {
  return set_node(__func__, node, fill_node(fill));
}

Status hipGraphExecMemsetNodeSetParams(GraphExec* executable, Node* node,
                                       const FillParameters* fill) {
  return set_step(__func__, executable, node, fill_node(fill));
}

Status hipGraphHostNodeGetParams(Node* node, HostParameters* host) {
  return get_node(__func__, node, NodeType::host, host);
}

Status hipGraphAddHostNode(Node** node, Graph* graph, Node* const* after, std::size_t count,
                           const HostParameters* host) {
  return add_node(__func__, node, graph, after, count, host_node(host));
}

Status hipGraphHostNodeSetParams(Node* node, const HostParameters* host) {
  return set_node(__func__, node, host_node(host));
}

Status hipGraphExecHostNodeSetParams(GraphExec* executable, Node* node,
                                     const HostParameters* host) {
  return set_step(__func__, executable, node, host_node(host));
}

Status hipGraphMemcpyNodeGetParams(Node* node, Copy3D* copy) {
  return get_node(__func__, node, NodeType::copy, copy);
}

Status hipGraphAddMemcpyNode(Node** node, Graph* graph, Node* const* after, std::size_t count,
                             const Copy3D* copy) {
  return add_node(__func__, node, graph, after, count, copy_node(copy));
}

Status hipGraphMemcpyNodeSetParams(Node* node, const Copy3D* copy) {
  return set_node(__func__, node, copy_node(copy));
}

Status hipGraphExecMemcpyNodeSetParams(GraphExec* executable, Node* node, Copy3D* copy) {
  return set_step(__func__, executable, node, copy_node(copy));
}

Status hipGraphAddMemcpyNode1D(Node** node, Graph* graph, Node* const* after, std::size_t count,
                               void* to, const void* from, std::size_t bytes, int kind) {
  return add_node(__func__, node, graph, after, count, copy_node(to, from, bytes, kind));
}

Status hipGraphMemcpyNodeSetParams1D(Node* node, void* to, const void* from, std::size_t bytes,
                                     int kind) {
  return set_node(__func__, node, copy_node(to, from, bytes, kind));
}

Status hipGraphExecMemcpyNodeSetParams1D(GraphExec* executable, Node* node, void* to,
                                         const void* from, std::size_t bytes, int kind) {
  return set_step(__func__, executable, node, copy_node(to, from, bytes, kind));
}

Status hipGraphAddMemcpyNodeToSymbol(Node** node, Graph* graph, Node* const* after,
                                     std::size_t count, const void* symbol, const void* from,
                                     std::size_t bytes, std::size_t offset, int kind) {
  return add_node(__func__, node, graph, after, count,
                  to_symbol_node(symbol, from, bytes, offset, kind));
}

Status hipGraphMemcpyNodeSetParamsToSymbol(Node* node, const void* symbol, const void* from,
                                           std::size_t bytes, std::size_t offset, int kind) {
  return set_node(__func__, node, to_symbol_node(symbol, from, bytes, offset, kind));
}

Status hipGraphExecMemcpyNodeSetParamsToSymbol(GraphExec* executable, Node* node,
                                               const void* symbol, const void* from,
                                               std::size_t bytes, std::size_t offset, int kind) {
  return set_step(__func__, executable, node, to_symbol_node(symbol, from, bytes, offset, kind));
}

Status hipGraphAddMemcpyNodeFromSymbol(Node** node, Graph* graph, Node* const* after,
                                       std::size_t count, void* to, const void* symbol,
                                       std::size_t bytes, std::size_t offset, int kind) {
  return add_node(__func__, node, graph, after, count,
                  from_symbol_node(to, symbol, bytes, offset, kind));
}

Status hipGraphMemcpyNodeSetParamsFromSymbol(Node* node, void* to, const void* symbol,
                                             std::size_t bytes, std::size_t offset, int kind) {
  return set_node(__func__, node, from_symbol_node(to, symbol, bytes, offset, kind));
}

Status hipGraphExecMemcpyNodeSetParamsFromSymbol(GraphExec* executable, Node* node, void* to,
                                                 const void* symbol, std::size_t bytes,
                                                 std::size_t offset, int kind) {
  return set_step(__func__, executable, node, from_symbol_node(to, symbol, bytes, offset, kind));
}

Status hipGraphEventRecordNodeGetEvent(Node* node, Event** event) {
  return get_node(__func__, node, NodeType::record_event, event);
}

Status hipGraphAddEventRecordNode(Node** node, Graph* graph, Node* const* after, std::size_t count,
                                  Event* event) {
  return add_node(__func__, node, graph, after, count, event_node(NodeType::record_event, event));
}

Status hipGraphEventRecordNodeSetEvent(Node* node, Event* event) {
  return set_node(__func__, node, event_node(NodeType::record_event, event));
}

Status hipGraphExecEventRecordNodeSetEvent(GraphExec* executable, Node* node, Event* event) {
  return set_step(__func__, executable, node, event_node(NodeType::record_event, event));
}

Status hipGraphEventWaitNodeGetEvent(Node* node, Event** event) {
  return get_node(__func__, node, NodeType::wait_event, event);
}

Status hipGraphAddEventWaitNode(Node** node, Graph* graph, Node* const* after, std::size_t count,
                                Event* event) {
  return add_node(__func__, node, graph, after, count, event_node(NodeType::wait_event, event));
}

Status hipGraphEventWaitNodeSetEvent(Node* node, Event* event) {
  return set_node(__func__, node, event_node(NodeType::wait_event, event));
}

Status hipGraphExecEventWaitNodeSetEvent(GraphExec* executable, Node* node, Event* event) {
  return set_step(__func__, executable, node, event_node(NodeType::wait_event, event));
}

}  // namespace andesite::detail::sim::hip
