#include "builds/python/evaluator.h"

#include "builds/build_file.h"
#include "builds/plain_values.h"
#include "builds/switches.h"

#include "text/lines.h"
#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift::python {

namespace {

using NodeKind = Node::Kind;

constexpr unsigned kDeepestNesting = 400;

template <Dialect Language>
Script parseFile(const Files &files, Path file) {
  return parseScript(TracedText::written(llvm::cantFail(readBuildFile(files, file)), file, 0), Language);
}

bool isSame(const Value &one, const Value &other) {
  return one.kind == other.kind && one.container == other.container && one.text.str() == other.text.str();
}

} // namespace

bool Evaluator::spend(size_t count, Span site) {
  steps += count;
  if ((steps > kMostSteps || depth_ > kDeepestNesting) && flow_ != Flow::Exhausted) {
    reading.gaps.push_back({site ? site : Span::whole(topFile()),
                            steps > kMostSteps
                                ? fmt::format("evaluation stopped here after {} steps", kMostSteps)
                                : fmt::format("evaluation is nested more than {} deep", kDeepestNesting)});
    flow_ = Flow::Exhausted;
  }
  return flow_ != Flow::Exhausted;
}

void Evaluator::runFile(Path file, Scope &scope) {
  reading.filesRead[topFile()].insert(file);
  llvm::Expected<std::string_view> text = readBuildFile(context().files, file);
  if (!text)
    return reading.gaps.push_back({Span::whole(file), llvm::toString(text.takeError())});
  const Script &script = context().files.derived(file, dialect_ == Dialect::Python ? parseFile<Dialect::Python>
                                                                                   : parseFile<Dialect::Meson>);
  for (const Span statement : script.tooDeep)
    reading.gaps.push_back({statement, "this statement is nested too deeply, so its flags are not checked"});
  for (const Span statement : script.skipped)
    if (mentionsGpu(context().files.text(wholeLines(context().files, statement))))
      reading.gaps.push_back({statement, "this statement was not understood, so its flags are not checked"});
  const llvm::SaveAndRestore entered(scope_, &scope);
  evaluate(script.body);
  if (flow_ < Flow::Refused)
    flow_ = Flow::Next;
}

Value Evaluator::list(std::vector<Value> items) {
  spend(items.size(), {});
  return {Value::Kind::List, TracedText::unknown(),
          &containers_.emplace_back(Container{{}, std::move(items), branch_})};
}

Value Evaluator::list(const Words &words) {
  std::vector<Value> items;
  for (const TracedText &word : words)
    items.push_back(word.size() == 1 && !word.isKnown() ? Value::unknown(word.origin()) : Value::string(word));
  return list(std::move(items));
}

Value Evaluator::dict() {
  Value made = list(Words());
  made.kind = Value::Kind::Dict;
  return made;
}

void Evaluator::store(const Value &dict, const Value &key, const Value &value) {
  Container &container = *dict.container;
  spend(container.keys.size() / 16, {});
  Value *existing = container.find(key.text.str());
  const Value stored =
      isInDoubt() && container.branch != branch_ ? doubted(existing ? *existing : Value::none(), value) : value;
  if (existing) {
    *existing = stored;
    return;
  }
  container.keys.push_back(key);
  container.items.push_back(stored);
}

void Evaluator::extend(const Value &list, const std::vector<Value> &items) {
  const bool isSure = !isInDoubt() || list.container->branch == branch_;
  for (const Value &item : items)
    if (spend(1, {}))
      list.container->items.push_back(isSure ? item : doubted(Value::none(), item));
}

void Evaluator::replaceItems(const Value &list, std::vector<Value> items, Span cause) {
  const bool isSure = !isInDoubt() || list.container->branch == branch_;
  list.container->items = isSure ? std::move(items) : std::vector{Value::unknown(cause)};
}

std::vector<Value> Evaluator::itemsOf(const Value &value) {
  if (!value.container || !spend(value.container->items.size(), {}))
    return {Value::unknown(value.text.origin())};
  return value.is(Value::Kind::Dict) ? value.container->keys : value.container->items;
}

Value Evaluator::doubted(const Value &before, const Value &after, unsigned depth) {
  if (isSame(before, after) || after.is(Value::Kind::Symbol) || after.is(Value::Kind::Function) ||
      after.is(Value::Kind::Dict))
    return after;
  if (after.is(Value::Kind::List) && depth == 0) {
    const std::vector<Value> old = before.is(Value::Kind::List) ? itemsOf(before) : std::vector<Value>();
    std::vector<Value> items = itemsOf(after);
    items.resize(std::max(items.size(), old.size()));
    for (size_t index = 0; index < items.size(); ++index)
      items[index] = doubted(index < old.size() ? old[index] : Value::none(), items[index], depth + 1);
    return list(std::move(items));
  }
  const llvm::StringRef text = after.text.str();
  if (after.isKnownString() && (isHarmlessFlag(text) || text.ends_with(".cu") || text.ends_with(".cpp")))
    return after;
  for (const bool holds : {false, true})
    offered.undecided.push_back({{branchSite_, holds}});
  Value either = Value::unknown(mentionsGpu(before.text.str() + text.str()) ? branchSite_ : Span());
  if (after.isKnownString() && (before.isKnownString() || !before.choices.empty())) {
    either.choices = before.isKnownString() ? std::vector{before.text.str()} : before.choices;
    either.choices.push_back(text.str());
  }
  return either;
}

void Evaluator::offer(const std::string &setting, TracedText value) {
  if (!chosen(setting) && !namesOtherVendor(setting) && !namesOtherVendor(value.str()))
    offered.switches.push_back({.name = setting, .value = std::move(value), .isUrgent = mentionsGpu(setting)});
}

void Evaluator::refuse() {
  // Where the error is certain the rest is read all the same, since its cause may lie in this machine.
  if (isInDoubt())
    flow_ = std::max(flow_, Flow::Refused);
  else
    isRefused = true;
}

void Evaluator::addCommand(Path directory, Span origin, Words words, Branch branch) {
  if (!spend(words.size() / 8, origin))
    return;
  reading.commands.push_back({nullptr, topFile(), directory, {}, origin, std::move(words)});
  commandBranches_.push_back(branch);
}

Value Evaluator::evaluate(const Node &node) {
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  if (!spend(1, node.span))
    return {};
  Value value = evaluateKind(node);
  spend(value.text.size() / 64, node.span);
  return value.text.size() > kLargestText ? Value::unknown(node.span) : value;
}

Value Evaluator::evaluateKind(const Node &node) {
  const auto child = [&](size_t index) { return evaluate(node.children[index]); };
  switch (node.kind) {
  case NodeKind::Name:
    return variable(node);
  case NodeKind::Number:
  case NodeKind::String:
    return {node.kind == NodeKind::Number ? Value::Kind::Number : Value::Kind::String, node.text};
  case NodeKind::Concatenation:
  case NodeKind::List:
  case NodeKind::Dict:
  case NodeKind::Comprehension:
    return display(node);
  case NodeKind::Attribute:
    return attribute(child(0), node);
  case NodeKind::Index:
    return index(child(0), child(1), node.span);
  case NodeKind::Slice:
    return slice(child(0), node.children[1].kind == NodeKind::Missing ? Value::none() : child(1),
                 node.children[2].kind == NodeKind::Missing ? Value::none() : child(2), node.span);
  case NodeKind::Call:
    return call(node);
  case NodeKind::Operation:
    return operation(node);
  case NodeKind::Assignment:
    return assignment(node);
  case NodeKind::If:
    return branches(node);
  case NodeKind::Function:
    if (node.text.empty())
      return {Value::Kind::Function, TracedText::unknown(), nullptr, &node, scope_};
    [[fallthrough]];
  case NodeKind::Import:
    define(node);
    break;
  case NodeKind::Class:
    defineClass(node);
    break;
  case NodeKind::Global:
    for (const Node &name : node.children)
      scope_->sharedNames.insert(name.text.str());
    break;
  case NodeKind::Delete:
    for (const Node &target : node.children)
      remove(target);
    break;
  case NodeKind::Block:
    for (size_t index = 0; index < node.children.size() && flow_ == Flow::Next; ++index)
      child(index);
    break;
  case NodeKind::For:
    loop(node);
    break;
  case NodeKind::Jump:
    jump(node);
    break;
  default:
    break;
  }
  return Value::unknown(node.span);
}

Value Evaluator::variable(const Node &node) {
  const std::string &name = node.text.str();
  for (const Scope *scope = scope_; scope; scope = scope->parent)
    if (const auto found = scope->variables.find(name); found != scope->variables.end())
      return found->second.value;
  if (name == "True" || name == "False" || name == "true" || name == "false")
    return Value::of(name.ends_with("rue"));
  if (name == "__file__")
    return Value::string(node.span.file.str());
  return name == "None" ? Value::none() : lookUp(name);
}

Value Evaluator::display(const Node &node) {
  if (node.kind == NodeKind::Concatenation) {
    TracedText text;
    for (const Node &part : node.children)
      text += evaluate(part).toText();
    return Value::string(std::move(text));
  }
  Value result = node.kind == NodeKind::Dict || node.text.str() == "dict" ? dict() : list(Words());
  if (node.kind == NodeKind::Comprehension) {
    const llvm::SaveAndRestore inner(scope_, &newScope(scope_));
    comprehend(node, 1, result);
    return result;
  }
  for (size_t index = 0; index < node.children.size(); ++index) {
    const Node &item = node.children[index];
    const Value value = evaluate(item.kind == NodeKind::Star ? item.children[0] : item);
    if (node.kind == NodeKind::List)
      extend(result, item.kind == NodeKind::Star ? itemsOf(value) : std::vector{value});
    else if (++index < node.children.size() && item.kind != NodeKind::Star)
      store(result, value, evaluate(node.children[index]));
    else
      containerMethod(result, "update", {node.span, {value}, {}});
  }
  return result;
}

void Evaluator::comprehend(const Node &node, size_t clause, const Value &result) {
  if (clause == node.children.size()) {
    const Value item = evaluate(node.children[0]);
    return result.is(Value::Kind::Dict)
               ? store(result, index(item, Value::number(0), node.span), index(item, Value::number(1), node.span))
               : extend(result, {item});
  }
  const Node &current = node.children[clause];
  if (current.kind == NodeKind::For) {
    for (const Value &item : itemsOf(evaluate(current.children[1]))) {
      assign(current.children[0], item);
      comprehend(node, clause + 1, result);
    }
  } else if (const Truth truth = test(current); truth == true) {
    comprehend(node, clause + 1, result);
  } else if (Flow exit{}; !truth) {
    inDoubt(current.span, [&] { return comprehend(node, clause + 1, result), Value(); }, exit);
  }
}

} // namespace culift::python
