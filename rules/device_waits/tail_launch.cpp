#include "rules/device_waits/tail_launch.h"

#include "code/block_edits.h"
#include "code/call_graph.h"
#include "code/token_brackets.h"
#include "model/error.h"
#include "text/file_index.h"
#include "text/lines.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

using Kind = Node::Kind;

/// The start of the line above which a function can go: over `extern "C"` and the comment that belongs to the kernel.
Span placeAbove(const Files &files, const Function &kernel) {
  const std::vector<Token> tokens =
      tokensIn(files, Span::between(kernel.span.file, 0, kernel.span.offset), Comments::Keep);
  Span top = kernel.span.atStart();
  for (const Token &token : llvm::reverse(tokens)) {
    const bool isAdjacent = llvm::count(files.text(Span::between(top.file, token.span.end(), top.offset)), '\n') < 2;
    const bool isOwnComment = token.kind == Token::Kind::Comment && token.startsLine && isAdjacent;
    if (token.inDirective || !(isOwnComment || token.text == "\"C\"" || token.text == "extern" ||
                               token.text == "__global__" || token.text == "static"))
      break;
    top = token.span.atStart();
  }
  return startsLine(files, top) ? lineAround(files, top).atStart() : top;
}

class Writer {
public:
  Writer(const Files &files, const Wait &wait, const Split &split)
      : files_(files), wait_(wait), kernel_(*wait.kernel), split_(split), name_(continuationName(files, kernel_)),
        outer_(indentationAt(files, kernel_.span)), inner_(indentationAt(files, kernel_.body.children.front().site)) {
    if (inner_.size() <= outer_.size())
      inner_ = outer_ + "    ";
    for (const Variable *variable : split.live.passed) {
      parameters_.push_back(declarationOf(*variable));
      arguments_.emplace_back(lastName(variable->name));
    }
  }

  llvm::Expected<std::vector<Edit>> run() && {
    if (llvm::Error error = checkText())
      return error;
    if (llvm::Error error = carryGridVariables())
      return error;
    if (split_.movesWait) {
      const std::string status = unusedName(files_, kernel_.span, "launchStatus");
      parameters_.push_back("cudaError_t " + status);
      arguments_.emplace_back("cudaPeekAtLastError()");
      replacements_[wait_.statement.call->span] = status;
    }
    for (const Node *statement : split_.kept) {
      const Span whole = withSemicolon(files_, statement->site);
      const Span line = lineAround(files_, whole);
      replacements_[startsLine(files_, whole) ? Span::between(whole.file, line.offset - 1, whole.end()) : whole] = "";
    }
    define();
    split_.resumption == Resumption::WholeGrid ? launchGrid() : launchThread();
    for (const Stretch &stretch : split_.stretches)
      if (!stretch.statements.empty() && (!stretch.isShared || split_.resumption == Resumption::WholeGrid))
        edits_.push_back({extentOf(stretch), ""});
    removeLeftovers();
    return std::move(edits_);
  }

private:
  Span statementSpan() const { return withSemicolon(files_, wait_.statement.node().site); }

  /// From the end of the line before the stretch to its last token, so that comments move with it.
  Span extentOf(const Stretch &stretch) const {
    const Node *before = stretch.statements.data() - 1;
    const Span start = pastTrailingComment(files_, withSemicolon(files_, before->site));
    const Span inside = Span::between(start.file, start.offset, stretch.block->span.end() - 1);
    return {inside.file, inside.offset, static_cast<uint32_t>(llvm::StringRef(files_.text(inside)).rtrim().size())};
  }

  llvm::Error checkText() const {
    const std::vector<Token> tokens = tokensIn(files_, kernel_.span);
    const std::optional<size_t> name = tokenAt(tokens, kernel_.nameSpan.offset);
    if (!name || !isWrittenOut(kernel_.body) || tokens[*name - 1].text == "::" || tokens[*name].inDirective)
      return failure("'{}' is defined by a macro or outside its namespace", kernel_.name);
    const std::span<const Token> body = std::span(tokens).subspan(*name);
    const auto wait = std::ranges::lower_bound(body, statementSpan(), {}, &Token::span);
    for (const Token &token : std::span(body.begin(), wait))
      if (llvm::is_contained({"typedef", "using", "enum", "namespace", "define", "undef"}, token.text))
        return failure("'{}' declares a type, an alias or a macro of its own before the wait", kernel_.name);
    const FileIndex &index = indexOf(files_, kernel_.span.file);
    bool isWhole = index.hasWholeConditionals(kernel_.nameSpan.through(statementSpan()));
    for (const Stretch &stretch : split_.stretches) {
      if (stretch.statements.empty())
        continue;
      const std::vector<Token> moved = tokensIn(files_, extentOf(stretch));
      isWhole &= index.hasWholeConditionals(extentOf(stretch));
      if (const Token *name = findHiddenUse(moved))
        return failure("'{}' is used after the wait by code under a preprocessor conditional", name->text);
    }
    return isWhole ? llvm::Error::success()
                   : failure("a preprocessor conditional in '{}' spans the wait", kernel_.name);
  }

  /// A branch that was not compiled may need a variable that is not carried over.
  const Token *findHiddenUse(std::span<const Token> tokens) const {
    const bool renames = split_.resumption == Resumption::EachThread && !split_.geometry.isOneThread();
    const auto isLeftBehind = [&](std::string_view name) {
      const auto isNamed = [&](const Variable &each) { return lastName(each.name) == name; };
      const auto isMovedOrCarried = [&](const Variable &each) {
        return isNamed(each) && (statementSpan() < each.nameSpan || llvm::is_contained(split_.live.passed, &each) ||
                                 llvm::is_contained(split_.live.redeclared, &each));
      };
      const auto variables = llvm::concat<const Variable>(kernel_.parameters, kernel_.locals);
      return (renames && isGridVariable({.kind = Kind::Name, .text = std::string(name)})) ||
             (llvm::any_of(variables, isNamed) && llvm::none_of(variables, isMovedOrCarried));
    };
    const FileIndex &index = indexOf(files_, kernel_.span.file);
    for (const Token &token : tokens)
      if (index.branchAt(token.span.offset) != index.branchAt(kernel_.nameSpan.offset) && !token.inDirective &&
          isLeftBehind(token.text))
        return &token;
    return nullptr;
  }

  /// A thread that resumes alone is thread 0 of block 0, so it is told which one it was.
  llvm::Error carryGridVariables() {
    if (split_.resumption == Resumption::WholeGrid || split_.geometry.isOneThread())
      return llvm::Error::success();
    std::map<std::string, std::string> carried;
    for (const Node *statement : movedStatements(wait_, split_)) {
      for (const NodePath &path : pathsTo(*statement, isGridVariable)) {
        const Node &variable = *path.back();
        if (!statement->site.contains(variable.span))
          return failure("a macro reads '{}' after the wait", variable.text);
        std::string &name = carried[variable.text];
        name = unusedName(files_, kernel_.span,
                          fmt::format("parent{}{}", llvm::toUpper(variable.text[0]), variable.text.substr(1)));
        replacements_[variable.span] = name;
      }
    }
    for (const auto &[variable, name] : carried) {
      parameters_.push_back(fmt::format("{} {}", variable.ends_with("Dim") ? "dim3" : "uint3", name));
      arguments_.push_back(variable);
    }
    return llvm::Error::success();
  }

  /// The text of `span` with the replacements made, each line of it indented as the second kernel's body is.
  std::string moved(Span span, Span firstStatement) const {
    std::string text(files_.text(span));
    for (const auto &[place, replacement] : llvm::reverse(replacements_))
      if (span.contains(place))
        text.replace(place.offset - span.offset, place.length, replacement);
    const std::string_view old = indentationAt(files_, firstStatement);
    std::string lines;
    bool isFirst = true;
    for (llvm::StringRef line : llvm::split(text, '\n')) {
      line = std::exchange(isFirst, false) ? line.trim() : line.rtrim('\r');
      if (line.starts_with('#'))
        lines += line.str() + "\n";
      else if (!line.trim().empty())
        lines += (line.consume_front(old) || lines.empty() ? inner_ : "") + line.str() + "\n";
      else if (!lines.empty())
        lines += "\n";
    }
    return lines;
  }

  const Node *soleDeclarationOf(const Variable &variable) const {
    const std::vector<NodePath> paths = pathsTo(kernel_.body, [&](const Node &node) {
      return node.kind == Kind::Declaration && node.children.size() == 1 && isWrittenOut(node) &&
             node.children[0].declaration == variable.firstDeclaration;
    });
    return paths.empty() ? nullptr : paths.front().back();
  }

  std::string redeclaration(const Variable &variable) const {
    if (const Node *declaration = soleDeclarationOf(variable))
      return moved(withSemicolon(files_, declaration->site), declaration->site);
    const Node *value = initializerOf(kernel_, variable);
    return fmt::format("{}{}{}{};\n", inner_, variable.storage == Variable::Storage::Shared ? "__shared__ " : "",
                       declarationOf(variable),
                       value && value->site ? fmt::format(" = {}", files_.text(value->site)) : "");
  }

  std::string body() const {
    std::map<Span, std::string> opening;
    for (const Variable *variable : split_.live.redeclared)
      opening[variable->nameSpan] = redeclaration(*variable);
    for (const Node *guard : split_.guards)
      opening[guard->site] = moved(withSemicolon(files_, guard->site), guard->site);
    std::string text = llvm::join(llvm::make_second_range(opening), "");
    if (split_.movesWait)
      text += moved(statementSpan(), statementSpan());
    for (const Stretch &stretch : split_.stretches)
      if (!stretch.statements.empty())
        text += moved(extentOf(stretch), stretch.statements.front().site);
    return text;
  }

  /// Without the kernel's bounds, the compiler may use more registers than a block of its size can have.
  std::string launchBounds() const {
    const std::vector<Token> head = tokensIn(files_, kernel_.span.atStart().through(kernel_.nameSpan));
    const size_t bounds = std::ranges::find(head, "__launch_bounds__", &Token::text) - head.begin();
    const std::optional<size_t> close = closingBracket(head, bounds + 1);
    if (!close || split_.resumption != Resumption::WholeGrid ||
        !indexOf(files_, kernel_.span.file).hasWholeConditionals(head.front().span.through(head[bounds].span)))
      return "";
    return fmt::format("{} ", files_.text(head[bounds].span.through(head[*close].span)));
  }

  void define() {
    const std::string templateLine =
        kernel_.templateParameters.empty() ? "" : fmt::format("{}{}\n", outer_, files_.text(kernel_.templateHeader));
    const std::string head = fmt::format("{}{}{}__global__ void {}{}({})", templateLine, outer_,
                                         kernel_.isInternal || kernel_.span.file != wait_.unit->file ? "static " : "",
                                         launchBounds(), name_, llvm::join(parameters_, ", "));
    const bool isBraceAlone = startsLine(files_, kernel_.body.span);
    const std::string definition =
        fmt::format("{0}// The rest of {1}: a tail launch starts once that grid and its children have finished.\n"
                    "{2}{3}{{\n{4}{0}}}",
                    outer_, lastName(kernel_.name), head, isBraceAlone ? "\n" + outer_ : " ", body());
    const Span above = placeAbove(files_, kernel_);
    const auto namesKernel = [&](const Node *statement) {
      return holds(*statement,
                   [&](const Node &node) { return node.kind != Kind::Variable && refersTo(node, kernel_); });
    };
    if (std::ranges::none_of(movedStatements(wait_, split_), namesKernel)) {
      edits_.push_back({above, withLineEndingsAt(files_, above, definition + "\n\n")});
      return;
    }
    edits_.push_back({above, withLineEndingsAt(files_, above, head + ";\n\n")});
    edits_.push_back(
        {pastTrailingComment(files_, kernel_.span), withLineEndingsAt(files_, above, "\n\n" + definition)});
  }

  std::string launch(std::string_view size) const {
    const std::string templateArguments =
        kernel_.templateParameters.empty() ? "" : fmt::format("<{}>", llvm::join(kernel_.templateParameters, ", "));
    return fmt::format("{}{}<<<{}, 0, cudaStreamTailLaunch>>>({});", name_, templateArguments, size,
                       llvm::join(arguments_, ", "));
  }

  /// The wait's statement as it stays behind: a check of the wait now checks the launch.
  std::optional<std::string> remainder() const {
    const Span statement = statementSpan();
    const Span call = wait_.statement.call->span;
    std::string text(files_.text(statement));
    if (wait_.mustStay)
      return text;
    if (wait_.statement.use != CallStatement::Use::Checked || !statement.contains(call))
      return std::nullopt;
    return text.replace(call.offset - statement.offset, call.length, "cudaGetLastError()");
  }

  /// With the line ending before it, since the one after it may go with the moved code.
  void remove(const Node &statement, const Node &parent) {
    Edit edit = removeStatement(files_, statement, parent);
    if (files_.text(edit.span).ends_with('\n')) {
      const auto ending = static_cast<uint32_t>(lineEndingAt(files_, edit.span).size());
      const uint32_t endingAbove = files_.text(edit.span.file).substr(0, edit.span.offset).ends_with("\r\n") ? 2 : 1;
      edit.span = Span::between(edit.span.file, edit.span.offset - endingAbove, edit.span.end() - ending);
    } else if (edit.text.empty()) {
      edit.span = withSemicolon(files_, statement.site);
    }
    edits_.push_back(std::move(edit));
  }

  void replaceStatement(const Statements &statements) {
    const Span statement = statementSpan();
    if (const CallStatement idle = wait_.statement.withIdleBranches(); statements.empty())
      remove(idle.node(), idle.parent());
    else if (statements.size() > 1 && wait_.statement.parent().kind != Kind::Block)
      edits_.push_back({statement, fmt::format("{{ {} }}", llvm::join(statements, " "))});
    else
      edits_.push_back({statement, joinedAt(files_, statement, statements)});
  }

  void launchThread() {
    Statements statements = {launch("1, 1")};
    if (const std::optional<std::string> rest = remainder())
      statements.insert(wait_.mustStay ? statements.begin() : statements.end(), *rest);
    for (const Node *statement : split_.kept)
      statements.emplace_back(files_.text(withSemicolon(files_, statement->site)));
    const bool mustLeave = std::ranges::any_of(split_.stretches, &Stretch::isShared);
    const Node *next = &wait_.statement.node() + 1;
    const Stretch *own = split_.stretches.empty() ? nullptr : split_.stretches.data();
    if (mustLeave && own->block == &wait_.statement.parent() && own->statements.data() != next) {
      const Span cleanUp = withSemicolon(files_, (own->statements.data() - 1)->site);
      edits_.push_back(insertAfter(files_, cleanUp, {"return;"}));
    } else if (mustLeave) {
      statements.emplace_back("return;");
    }
    replaceStatement(statements);
  }

  void launchGrid() {
    const std::string_view isFirst =
        split_.geometry.isLinear
            ? (split_.geometry.blocks == 1 ? "threadIdx.x == 0" : "blockIdx.x == 0 && threadIdx.x == 0")
            : "blockIdx.x + blockIdx.y + blockIdx.z + threadIdx.x + threadIdx.y + threadIdx.z == 0";
    const Statements guarded = {fmt::format("if ({})", isFirst),
                                inner_.substr(outer_.size()) + launch("gridDim, blockDim")};
    Statements statements;
    if (const std::optional<std::string> rest = remainder())
      statements.push_back(*rest);
    const Node *top = wait_.statement.path[1];
    if (!split_.guards.empty())
      edits_.push_back(insertBefore(files_, split_.guards.front()->site, guarded));
    else if (top == &wait_.statement.node())
      statements.insert(wait_.mustStay ? statements.end() : statements.begin(), guarded.begin(), guarded.end());
    else
      edits_.push_back(insertAfter(files_, withSemicolon(files_, top->site), guarded));
    replaceStatement(statements);
    // The tail launch does what the barrier after the wait did.
    for (const Node *statement = top + 1; statement != split_.stretches.front().statements.data(); ++statement)
      if (isBarrier(*statement) && isWrittenOut(*statement))
        remove(*statement, kernel_.body);
  }

  /// A declaration that only the moved code used would be left unused.
  void removeLeftovers() {
    std::vector<Span> gone;
    if (split_.movesWait)
      gone.push_back(statementSpan());
    for (const Edit &edit : edits_)
      if (edit.text.empty())
        gone.push_back(edit.span);
    for (const Variable *variable : llvm::reverse(split_.live.redeclared)) {
      const Node *declaration = soleDeclarationOf(*variable);
      const bool isStillUsed = holds(kernel_.body, [&](const Node &node) {
        return node.kind == Kind::Name && node.declaration == variable->firstDeclaration &&
               std::ranges::none_of(gone, [&](Span each) { return each.contains(node.site); });
      });
      if (declaration && !isStillUsed) {
        gone.push_back(declaration->site);
        remove(*declaration, kernel_.body);
      }
    }
  }

  const Files &files_;
  const Wait &wait_;
  const Function &kernel_;
  const Split &split_;
  std::string name_;
  std::string outer_, inner_; ///< The indentation of the kernel and of its statements.
  std::vector<std::string> parameters_, arguments_;
  std::map<Span, std::string> replacements_;
  std::vector<Edit> edits_;
};

} // namespace

llvm::Expected<std::vector<Edit>> tailLaunchEdits(const Files &files, const Wait &wait, const Split &split) {
  return Writer(files, wait, split).run();
}

std::string continuationName(const Files &files, const Function &kernel) {
  const llvm::StringRef name = lastName(kernel.name);
  const llvm::StringRef suffix = name.contains('_') ? "_after_wait" : "AfterWait";
  return unusedName(files, Span::whole(kernel.span.file), (name.substr(0, name.find(suffix)) + suffix).str());
}

std::string declarationOf(const Variable &variable) {
  const std::string type = spellableType(variable).value_or(variable.writtenType);
  const size_t extents = std::min(type.find('['), type.size());
  const llvm::StringRef element = llvm::StringRef(type).take_front(extents).rtrim();
  return fmt::format("{}{}{}{}", element.str(), element.ends_with('*') ? "" : " ", lastName(variable.name),
                     type.substr(extents));
}

} // namespace culift
