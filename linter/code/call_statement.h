#pragma once

#include "code/syntax_queries.h"

namespace culift {

/// The written statement around a call that returns a status, and what it does with that status.
struct CallStatement {
  enum class Use {
    Ignored, ///< The statement is the call.
    Checked, ///< It does nothing else unless the call fails: CHECK(call), or if (call != cudaSuccess) ...
    Stored,  ///< It assigns or returns the status, and no more.
    Other,
  };

  Use use = Use::Other;
  NodePath path; ///< To the statement. For a call inside a macro, to all of the macro's use.
  const Node *call = nullptr;

  const Node &node() const { return *path.back(); }
  const Node &parent() const { return *path[path.size() - 2]; }
  /// The statement, or the outermost `if` that would be left with nothing to do without it.
  CallStatement withIdleBranches() const;
  /// Whether deleting it loses nothing but the call.
  bool isRemovable() const { return use == Use::Ignored || use == Use::Checked; }
};

/// Inside a macro, assignments to the variable declared at `scratch` do not count as doing something else.
CallStatement statementOf(const NodePath &pathToCall, Span scratch = {});
CallStatement::Use useOf(const Node &statement, const Node &call, Span scratch = {});

/// Whether a condition depends on nothing but error codes.
bool testsStatus(const Node &condition);

} // namespace culift
