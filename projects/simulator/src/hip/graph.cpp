#include "hip/graph.hpp"

#include <algorithm>
#include <set>

namespace andesite::detail::sim::hip {
namespace {

Graph* child_of(const Operation& operation) {
  return operation.type == NodeType::graph ? std::any_cast<Graph*>(operation.parameters) : nullptr;
}

// Of the nodes that are ready, the one that was added last runs first, so that a missing
// dependency shows.
std::vector<std::size_t> running_order(const std::vector<GraphExec::Step>& steps) {
  std::vector<std::vector<std::size_t>> dependents(steps.size());
  std::vector<std::size_t> unmet;
  std::set<std::size_t> ready;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    for (const std::size_t earlier : steps[step].dependencies) dependents[earlier].push_back(step);
    if (unmet.emplace_back(steps[step].dependencies.size()) == 0) ready.insert(step);
  }
  std::vector<std::size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(std::prev(ready.end())).value());
    for (const std::size_t later : dependents[order.back()]) {
      if (--unmet[later] == 0) ready.insert(later);
    }
  }
  require(order.size() == steps.size(), hipErrorInvalidValue, "the graph has a cycle");
  return order;
}

}  // namespace

std::span<Node* const> node_list(Node* const* nodes, std::size_t count) {
  require(nodes != nullptr || count == 0, hipErrorInvalidValue, "a list of nodes is null");
  return {nodes, count};
}

GraphExec::Step& GraphExec::step_of(Node* node) {
  const auto found = std::ranges::find(steps, node, &Step::node);
  require(found != steps.end(), hipErrorInvalidValue,
          "the node was not in the graph when that was instantiated");
  return *found;
}

std::vector<Operation> GraphExec::operations() const {
  std::vector<Operation> all;
  for (const std::size_t index : order) {
    const Step& step = steps[index];
    if (step.is_enabled) all.insert(all.end(), step.operations.begin(), step.operations.end());
  }
  return all;
}

// HIP takes a bad handle of these kinds for a bad value.
Graph& Graphs::at(Graph* handle) const {
  require(graphs_.contains(handle), hipErrorInvalidValue, "there is no such graph");
  return *graphs_.at(handle);
}

Node& Graphs::at(Node* handle) const {
  require(nodes_.contains(handle), hipErrorInvalidValue, "there is no such node");
  return *nodes_.at(handle);
}

Graph* Graphs::clone(Graph* handle) {
  const Graph& original = at(handle);
  Graph* const copy = create();
  std::map<Node*, Node*> copies;
  for (Node* const node : original.nodes) copies[node] = add(copy, {}, at(node).operation);
  for (const auto& [node, twin] : copies) {
    at(twin).original = node;
    for (Node* const earlier : at(node).dependencies) {
      at(twin).dependencies.push_back(copies.at(earlier));
    }
  }
  return copy;
}

void Graphs::destroy(Graph* handle) {
  for (Node* const node : at(handle).nodes) {
    if (Graph* const child = child_of(at(node).operation); graphs_.contains(child)) destroy(child);
    nodes_.remove(node);
  }
  graphs_.remove(handle);
}

void Graphs::check_member(Graph* graph, Node* node) const {
  require(at(node).graph == graph, hipErrorInvalidValue, "a node belongs to another graph");
}

Node* Graphs::add(Graph* graph, std::span<Node* const> dependencies, Operation operation) {
  Graph& owner = at(graph);
  for (Node* const node : dependencies) {
    check_member(graph, node);
    require(std::ranges::count(dependencies, node) == 1, hipErrorInvalidValue,
            "a dependency is named twice");
  }
  if (operation.type == NodeType::graph) operation.parameters = clone(child_of(operation));
  return owner.nodes.emplace_back(nodes_.add(std::make_shared<Node>(
      Node{graph, std::move(operation), {dependencies.begin(), dependencies.end()}})));
}

void Graphs::remove(Node* handle) {
  Graph& graph = at(at(handle).graph);
  std::erase(graph.nodes, handle);
  for (Node* const other : graph.nodes) std::erase(at(other).dependencies, handle);
  if (Graph* const child = child_of(at(handle).operation); graphs_.contains(child)) destroy(child);
  nodes_.remove(handle);
}

bool Graphs::precede(std::span<Node* const> earlier, std::vector<Node*> later) const {
  std::set<Node*> seen;
  while (!later.empty()) {
    Node* const node = later.back();
    later.pop_back();
    if (!seen.insert(node).second || !nodes_.contains(node)) continue;
    later.insert(later.end(), at(node).dependencies.begin(), at(node).dependencies.end());
  }
  return std::ranges::all_of(earlier, [&](Node* node) { return seen.contains(node); });
}

GraphExec Graphs::instantiate(Graph* handle) const {
  const Graph& graph = at(handle);
  std::map<Node*, std::size_t> indices;
  for (Node* const node : graph.nodes) indices.emplace(node, indices.size());
  GraphExec executable;
  for (Node* const node : graph.nodes) {
    const Operation& operation = at(node).operation;
    GraphExec::Step step{.node = node, .type = operation.type, .operations = {operation}};
    if (Graph* const child = child_of(operation)) step.operations = instantiate(child).operations();
    for (Node* const earlier : at(node).dependencies) step.dependencies.push_back(indices[earlier]);
    std::ranges::sort(step.dependencies);
    executable.steps.push_back(std::move(step));
  }
  executable.order = running_order(executable.steps);
  return executable;
}

}  // namespace andesite::detail::sim::hip
