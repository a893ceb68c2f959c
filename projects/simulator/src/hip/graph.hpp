// Graphs as data: nodes, their dependencies, and an order in which to run them.
#pragma once

#include <span>

#include "hip/operations.hpp"

namespace andesite::detail::sim::hip {

// Every pointer to a node or a graph is a handle.
struct Node {
  Graph* graph = nullptr;
  Operation operation;
  std::vector<Node*> dependencies;
  Node* original = nullptr;  ///< What it is a clone of.
};

struct Graph {
  std::vector<Node*> nodes;  ///< In the order in which they were added.
};

/// What a graph was when it was instantiated.
struct GraphExec {
  struct Step {
    Node* node = nullptr;
    NodeType type = NodeType::empty;
    std::vector<std::size_t> dependencies;  ///< Indices of steps.
    std::vector<Operation> operations;      ///< One, or all of a child graph's in their order.
    bool is_enabled = true;
  };

  std::vector<Step> steps;         ///< In the order of the graph's nodes.
  std::vector<std::size_t> order;  ///< In which they run.

  /// Refuses a node of another graph.
  Step& step_of(Node* node);
  [[nodiscard]] std::vector<Operation> operations() const;
};

class Graphs {
 public:
  Graph* create() { return graphs_.add(std::make_shared<Graph>()); }
  Graph* clone(Graph* handle);
  void destroy(Graph* handle);
  [[nodiscard]] Graph& at(Graph* handle) const;
  [[nodiscard]] Node& at(Node* handle) const;

  /// The graph of a child node is cloned.
  Node* add(Graph* graph, std::span<Node* const> dependencies, Operation operation);
  void remove(Node* handle);
  /// Refuses a node that is not in the graph.
  void check_member(Graph* graph, Node* node) const;
  /// Whether each of `earlier` is one of `later`, or something that they depend on.
  [[nodiscard]] bool precede(std::span<Node* const> earlier, std::vector<Node*> later) const;

  /// Refuses a cycle.
  [[nodiscard]] GraphExec instantiate(Graph* handle) const;

 private:
  Handles<Graph> graphs_{"graph"};
  Handles<Node> nodes_{"node"};
};

/// Refuses a null pointer to some nodes.
std::span<Node* const> node_list(Node* const* nodes, std::size_t count);

}  // namespace andesite::detail::sim::hip
