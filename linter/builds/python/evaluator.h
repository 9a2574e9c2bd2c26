#pragma once

#include "builds/python/value.h"
#include "builds/reading.h"

#include <deque>
#include <set>

#include "builds/switches.h"
#include <llvm/ADT/STLFunctionalExtras.h>

namespace culift::python {

/// A class of the script, and each of its objects, is a dictionary with this key.
constexpr std::string_view kClassKey = "__class__";

/// Runs a build script in memory. A subclass supplies what the script calls, and collects the commands.
/// Both sides of an unknown condition are run, and what they change outside themselves becomes unknown.
class Evaluator {
public:
  static constexpr size_t kMostSteps = 200'000;
  static constexpr size_t kLargestText = size_t{1} << 16;

  struct Setup {
    const BuildContext &context;

    Path topFile;
    const Configuration &configuration;
  };

  Evaluator(const Setup &setup, Dialect dialect) : setup_(setup), dialect_(dialect) {}
  virtual ~Evaluator() = default;

  virtual void run() = 0;
  /// Where both sides of an unknown condition run nvcc, the options that only one of them passes become unknown.
  void doubtAlternatives();

  Reading reading;
  /// What this run would have done otherwise.
  Branches offered;
  /// Whether the script is sure to have ended with an error.
  bool isRefused = false;
  size_t steps = 0;

protected:
  /// The value of a dotted name that the script does not define. By default, a symbol.
  virtual Value lookUp(const std::string &name) { return Value::symbol(name); }
  virtual Value callSymbol(const std::string &name, const Call &call) = 0;
  /// For the methods that strings, lists and dictionaries do not have by themselves.
  virtual Value callMethod(const Value &receiver, const std::string &name, const Call &call) = 0;
  virtual Value importModule(const std::string &name) { return lookUp(name); }
  /// `symbol[key] = value`.
  virtual void storeInSymbol(const std::string &, const Value &, const Value &) {}

  void runFile(Path file, Scope &scope);
  Scope &newScope(Scope *parent) { return scopes_.emplace_back(Scope{parent, {}}); }
  Value callFunction(const Value &function, const Call &call);
  Value list(std::vector<Value> items);
  Value list(const Words &words);
  Value dict();
  void store(const Value &dict, const Value &key, const Value &value);
  /// What a loop over the value would see.
  std::vector<Value> itemsOf(const Value &value);
  /// Gives a list other items. If the branch being run is in doubt, they are unknown.
  void replaceItems(const Value &list, std::vector<Value> items, Span cause);
  /// Missing if lists and dictionaries have no such method.
  std::optional<Value> containerMethod(const Value &receiver, const std::string &name, const Call &call);
  /// Calls a function, a class or a symbol.
  Value apply(const Value &callee, const Call &call);
  /// As by sorted(), with the `key` and `reverse` of the call. One unknown if the order cannot be told.
  std::vector<Value> sorted(std::vector<Value> items, const Call &call);
  /// The value as it is known outside the branch being run.
  Value doubted(const Value &before, const Value &after, unsigned depth = 0);
  /// Null unless this run gives the setting a value.
  const Switch *chosen(std::string_view setting) const { return setup_.configuration.find(setting); }
  void offer(const std::string &setting, TracedText value);
  /// Ends the script with an error, or only the branch if that is in doubt.
  void refuse();
  void leave() { flow_ = Flow::Return; }
  void addCommand(Path directory, Span origin, Words words) {
    addCommand(directory, origin, std::move(words), branch_);
  }
  void addCommand(Path directory, Span origin, Words words, Branch branch);
  Branch currentBranch() const { return branch_; }
  bool isInDoubt() const { return branch_ != 0; }
  const BuildContext &context() const { return setup_.context; }
  Path topFile() const { return setup_.topFile; }

  /// The functions that class definitions hold.
  std::vector<Value> methods_;

private:
  enum class Flow { Next, Break, Continue, Return, Refused, Exhausted };
  /// An unknown condition. Its first side has the branches from `first` up to `second`, its other those up to `end`.
  struct Fork {
    Span site;
    Branch first = 0, second = 0, end = 0;
  };

  bool spend(size_t count, Span site);
  Value evaluate(const Node &node);
  Value evaluateKind(const Node &node);
  Truth test(const Node &condition);
  void offerOpposite(const Value &tested);
  Value branches(const Node &node);
  Value inDoubt(Span site, llvm::function_ref<Value()> side, Flow &exit);
  void loop(const Node &node);
  void comprehend(const Node &node, size_t clause, const Value &result);
  void jump(const Node &node);
  void define(const Node &node);
  void defineClass(const Node &node);
  void remove(const Node &target);
  Value assignment(const Node &node);
  void assign(const Node &target, const Value &value);
  void assignName(const std::string &name, const Value &value);
  Value variable(const Node &node);
  Value display(const Node &node);
  Value call(const Node &node);
  Value callMember(const Value &object, const Value &member, Call call);
  void bindParameters(const Node &function, const Call &call);

  Value operation(const Node &node);
  Value arithmetic(std::string_view name, const Value &left, const Value &right, Span site);
  Value comparison(std::string_view name, const Value &left, const Value &right);
  Value attribute(const Value &object, const Node &node);
  Value index(const Value &object, const Value &key, Span site);
  Value slice(const Value &object, const Value &start, const Value &end, Span site);
  void extend(const Value &list, const std::vector<Value> &items);
  std::optional<Value> stringMethod(const TracedText &text, const std::string &name, const Call &call);
  std::optional<Value> listMethod(const Value &receiver, const std::string &name, const Call &call);
  std::optional<Value> listChange(const Value &receiver, const std::string &name, const Call &call);
  std::optional<Value> dictMethod(const Value &receiver, const std::string &name, const Call &call);

  Setup setup_;
  Dialect dialect_;
  std::deque<Scope> scopes_;
  std::deque<Container> containers_;
  Scope *scope_ = nullptr;
  Flow flow_ = Flow::Next;
  /// What the function being run returns, or may have returned already.
  std::optional<Value> returned_;
  unsigned depth_ = 0;
  Branch branch_ = 0;
  Branch branchCount_ = 0;
  Span branchSite_;
  std::vector<Fork> forks_;
  std::vector<Branch> commandBranches_; ///< For each of reading.commands.
};

/// Runs a script by default and with the switches that it offers, and adds what the runs find to `reading`.
void explore(const BuildContext &context, Path topFile,
             llvm::function_ref<std::unique_ptr<Evaluator>(const Evaluator::Setup &)> makeEvaluator, Reading &reading);

} // namespace culift::python
