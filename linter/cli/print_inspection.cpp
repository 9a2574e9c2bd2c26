#include "cli/print_inspection.h"

#include "knowledge/binary_interface.h"
#include "report/json_writer.h"
#include "report/report.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

namespace culift {
namespace {

constexpr int kInspectionSchema = 1;
constexpr size_t kMostNames = 8;
constexpr size_t kMostMembers = 20;

using Names = std::vector<std::string>;

std::string_view nameOf(BinaryKind kind) {
  constexpr std::array kNames = {"object", "archive", "shared library", "executable",    "cubin",
                                 "fatbin", "PTX",     "LTO IR",         "linker script", "other"};
  static_assert(kNames.size() == static_cast<size_t>(BinaryKind::Other) + 1);
  return kNames[static_cast<size_t>(kind)];
}

std::string jsonNameOf(BinaryKind kind) {
  std::string name = llvm::StringRef(nameOf(kind)).lower();
  std::ranges::replace(name, ' ', '-');
  return name;
}

Names hostNeeds(const ObjectFacts &object, bool allSymbols) {
  Names names = object.undefined;
  std::erase_if(names, [&](const std::string &name) { return !allSymbols && !isToolkitSymbol(name); });
  return names;
}

Names deviceSymbols(const ObjectFacts &object, Names DeviceCode::*list) {
  std::set<std::string> names;
  for (const DeviceCode &unit : object.code)
    names.insert((unit.*list).begin(), (unit.*list).end());
  return {names.begin(), names.end()};
}

Names imageNames(const ObjectFacts &object, DeviceImage::Kind kind) {
  Names names;
  for (const DeviceImage &image : object.images())
    if (image.kind == kind)
      names.push_back(kind == DeviceImage::Kind::Machine
                          ? image.name()
                          : fmt::format("{} (version {})", image.name(), image.codeVersion.str()));
  return names;
}

size_t unitsUnpacked(const ObjectFacts &object) { return std::ranges::count_if(object.code, &DeviceCode::symbolsRead); }

/// The members of a large archive as if they were one object.
ObjectFacts merged(const std::vector<ObjectFacts> &members) {
  ObjectFacts whole;
  std::set<std::string> needed;
  for (const ObjectFacts &member : members) {
    llvm::append_range(whole.code, member.code);
    needed.insert(member.undefined.begin(), member.undefined.end());
  }
  whole.undefined = {needed.begin(), needed.end()};
  return whole;
}

class TextWriter {
public:
  TextWriter(llvm::raw_ostream &out, bool allSymbols) : out_(out), allSymbols_(allSymbols) {}

  void write(const Inspection &inspection) {
    const BinaryFile &binary = inspection.binary;
    const bool isText = binary.kind == BinaryKind::Other && binary.problem.empty();
    out_ << printable(inspection.name) << ": " << (isText ? "text, not a CUDA binary" : nameOf(binary.kind));
    if (binary.kind == BinaryKind::Archive)
      out_ << " of " + counted(binary.objects.size(), "object");
    out_ << '\n';
    field("note", binary.problem);
    field("stands for", llvm::join(binary.scriptInputs, ", "));
    if (binary.objects.size() > kMostMembers && !allSymbols_) {
      write(merged(binary.objects));
      return;
    }
    for (const ObjectFacts &object : binary.objects) {
      if (!object.member.empty())
        out_ << printable(fmt::format("{}({}): {}", inspection.name, object.member, nameOf(object.kind))) << '\n';
      write(object, binary.problem.empty());
    }
  }

private:
  void field(std::string_view label, std::string_view value) {
    if (!value.empty())
      out_ << fmt::format("  {:<15}{}\n", label, printable(value));
  }

  void symbols(std::string_view label, const Names &names) {
    const size_t shown = allSymbols_ ? names.size() : std::min(names.size(), kMostNames);
    for (size_t i = 0; i < shown; ++i)
      field(i == 0 ? label : "", llvm::demangle(names[i]));
    if (shown < names.size())
      field("", fmt::format("and {} more", names.size() - shown));
  }

  void write(const ObjectFacts &object, bool isWhole = true) {
    const std::string builder = ageOf(object).str();
    field("built by", builder.empty() ? "unknown" : builder);
    field("source", object.source);
    field("device code", object.code.empty()           ? (isWhole ? "none" : "none found")
                         : object.hasRelocatableCode() ? "relocatable (rdc)"
                                                       : "whole program");
    if (!object.code.empty()) {
      const Names machineCode = imageNames(object, DeviceImage::Kind::Machine);
      const Names ptx = imageNames(object, DeviceImage::Kind::Ptx);
      field("machine code", machineCode.empty() ? "none" : llvm::join(machineCode, ", "));
      field("PTX", ptx.empty() ? "none" : llvm::join(ptx, ", "));
      field("LTO IR", llvm::join(imageNames(object, DeviceImage::Kind::Lto), ", "));
    }
    if (!allSymbols_ && object.code.size() > 1 && unitsUnpacked(object) < object.code.size())
      field("unpacked",
            fmt::format("{} of {} units; --symbols unpacks all", unitsUnpacked(object), object.code.size()));
    symbols("kernels", deviceSymbols(object, &DeviceCode::kernels));
    symbols("device defines", deviceSymbols(object, &DeviceCode::defined));
    symbols("device needs", deviceSymbols(object, &DeviceCode::undefined));
    if (allSymbols_)
      symbols("host defines", object.defined);
    // What no longer links must not be cut from the list.
    Names needs = hostNeeds(object, allSymbols_);
    std::ranges::stable_partition(needs, [](const std::string &name) { return !name.starts_with("__"); });
    std::ranges::stable_partition(needs, [](const std::string &name) { return goneIn(name).has_value(); });
    for (std::string &name : needs)
      if (const std::optional<Version> release = goneIn(name))
        name += fmt::format(" (gone in CUDA {})", release->str());
    symbols("host needs", needs);
    field("libraries", llvm::join(object.neededLibraries, ", "));
    field("run path", llvm::join(object.runPaths, ":"));
  }

  static std::optional<Version> goneIn(const std::string &symbol) {
    return lifetimeOfSymbol(symbol).value_or(Lifetime()).goneIn;
  }

  llvm::raw_ostream &out_;
  bool allSymbols_;
};

void writeImages(JsonWriter &json, const ObjectFacts &object) {
  std::map<DeviceImage, int64_t> counts;
  for (const DeviceCode &unit : object.code)
    for (const DeviceImage &image : unit.images)
      ++counts[image];
  json.objects("images", counts, [&](const auto &entry) {
    const DeviceImage &image = entry.first;
    const bool isMachineCode = image.kind == DeviceImage::Kind::Machine;
    json.text("kind", isMachineCode ? "cubin" : image.kind == DeviceImage::Kind::Ptx ? "ptx" : "lto");
    json.text("architecture", image.name());
    if (!isMachineCode)
      json.text("version", image.codeVersion.str());
    json.attribute("count", entry.second);
  });
}

void writeObject(JsonWriter &json, const ObjectFacts &object, bool allSymbols) {
  json.textIfAny("member", object.member);
  json.text("kind", jsonNameOf(object.kind));
  json.textIfAny("source", object.source);
  json.texts("releases", llvm::map_range(object.releases(), [](Version each) { return each.str(); }));
  json.attribute("rdc", object.hasRelocatableCode());
  writeImages(json, object);
  json.attributeObject("device", [&] {
    json.attribute("units", object.code.size());
    json.attribute("unitsUnpacked", unitsUnpacked(object));
    json.texts("kernels", deviceSymbols(object, &DeviceCode::kernels));
    json.texts("defined", deviceSymbols(object, &DeviceCode::defined));
    json.texts("undefined", deviceSymbols(object, &DeviceCode::undefined));
  });
  json.attributeObject("host", [&] {
    if (allSymbols)
      json.texts("defined", object.defined);
    json.texts("undefined", hostNeeds(object, allSymbols));
    json.textIfAny("soname", object.soname);
    json.texts("libraries", object.neededLibraries);
    json.texts("runPaths", object.runPaths);
  });
}

} // namespace

void writeInspections(llvm::raw_ostream &out, const std::vector<Inspection> &inspections, bool allSymbols) {
  for (const Inspection &inspection : inspections)
    TextWriter(out, allSymbols).write(inspection);
}

void writeInspectionsAsJson(llvm::raw_ostream &out, const std::vector<Inspection> &inspections, bool allSymbols) {
  JsonWriter json(out, 2);
  json.object([&] {
    json.attribute("schema", kInspectionSchema);
    json.objects("files", inspections, [&](const Inspection &inspection) {
      const BinaryFile &binary = inspection.binary;
      json.text("file", inspection.name);
      json.text("kind", jsonNameOf(binary.kind));
      json.textIfAny("problem", binary.problem);
      if (binary.kind == BinaryKind::LinkerScript)
        json.texts("inputs", binary.scriptInputs);
      json.objects("objects", binary.objects,
                   [&](const ObjectFacts &object) { writeObject(json, object, allSymbols); });
    });
  });
  out << '\n';
}

} // namespace culift
