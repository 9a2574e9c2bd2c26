#pragma once

#include "builds/python/evaluator.h"

namespace culift::python {

/// Python's built-in functions and the modules that setup scripts use, as on Linux with the target toolkit.
class StandardLibrary : public Evaluator {
public:
  explicit StandardLibrary(const Setup &setup) : Evaluator(setup, Dialect::Python) {}

protected:
  Value lookUp(const std::string &name) override;
  Value callSymbol(const std::string &name, const Call &call) override;
  Value callMethod(const Value &receiver, const std::string &name, const Call &call) override;
  Value importModule(const std::string &name) override;
  void storeInSymbol(const std::string &name, const Value &key, const Value &value) override;

  /// None if it is not set.
  Value environment(const std::string &name) const;
  Path folder() const { return topFile().parent(); }

private:
  using Result = std::optional<Value>;

  Result builtIn(std::string_view name, const Call &call);
  Result sequenceFunction(std::string_view name, const Call &call);
  std::vector<Value> applied(const Call &call, bool filters);
  std::vector<Value> zipped(const Call &call, bool counts);
  Result environmentFunction(std::string_view name, const Call &call);
  Result pathFunction(std::string_view name, const Call &call);
  Result regexFunction(std::string_view name, const Call &call);
  Value process(std::string_view name, const Call &call);
  Value glob(const TracedText &pattern, Span cause);
  Value walk(const TracedText &top, Span cause);
  Path moduleFile(llvm::StringRef name) const;
  Truth exists(const TracedText &path) const;

  std::map<std::string, Value> environment_;
  std::map<Path, Value> modules_;
  /// Where relative imports start.
  Path package_ = folder();
};

} // namespace culift::python
