#pragma once

#include "model/files.h"
#include "model/finding.h"
#include "model/syntax.h"

#include <string>
#include <vector>

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

namespace culift {

/// Statements without their indentation.
using Statements = std::vector<std::string>;

/// Whether only blanks stand before `span` on its line.
bool startsLine(const Files &files, Span span);

/// `statement`, with the semicolon that follows it if there is one.
Span withSemicolon(const Files &files, Span statement);
/// The end of `span`, or of the comment that follows it on its line.
Span pastTrailingComment(const Files &files, Span span);
/// The statements as they would stand at `place`: one a line if it starts a line, else side by side.
std::string joinedAt(const Files &files, Span place, const Statements &statements);

Edit insertBefore(const Files &files, Span statement, const Statements &statements);
/// Past any comment at the end of the statement's line.
Edit insertAfter(const Files &files, Span statement, const Statements &statements);
Edit insertAtTop(const Files &files, const Node &block, const Statements &statements);
/// Removes `statement`, a child of `parent`, or leaves {} where one is required.
Edit removeStatement(const Files &files, const Node &statement, const Node &parent);

/// `stem`, with a number if the code in `scope` has that name already, or `isTaken` says so.
std::string unusedName(const Files &files, Span scope, std::string_view stem,
                       llvm::function_ref<bool(const std::string &)> isTaken = nullptr);

} // namespace culift
