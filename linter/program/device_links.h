#pragma once

#include "program/link_graph.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace culift {

/// Whether nvlink runs in this step: in -dlink, or in a final link by nvcc.
bool runsDeviceLinker(const Step &step);

/// The device links whose objects are among the link's items, opened.
std::vector<Link> deviceLinksIn(const LinkGraph &graph, const Link &link);

/// Whether the link holds the object, or another of the same source.
bool holdsObject(const Link &link, const LinkItem &object);

/// The relocatable objects of a final link that no device link takes in. `rdc` says which steps make such objects.
std::vector<const LinkItem *> findNotDeviceLinked(const LinkGraph &graph, const Link &link,
                                                  llvm::function_ref<bool(const Step &)> rdc);

/// Whether the objects are compiled for different GPUs, so that no one device link serves them all.
bool differInArchitectures(std::span<const LinkItem *const> objects);

/// Whether the item is an -l for the toolkit or the C runtime, which hold nothing of the project's.
bool isSystemLibrary(const LinkItem &item);

/// Whether the item is cudadevrt.
bool isDeviceRuntime(const LinkItem &item);

/// Whether the item is a member of an archive that the linker must be leaving out, since the program does not even
/// link a CUDA runtime.
bool isUnusedMember(const Link &link, const LinkItem &item);

/// Whether the link, or a device link in it, takes objects that could be anything.
bool hasOpaqueObjects(const LinkGraph &graph, const Link &link);

/// How a command of `step` would name the object, or the archive that holds it.
std::string nameAsInput(const Step &step, const LinkItem &object);

/// What a message calls the result of a link: its CMake target, or its file.
std::string nameOf(const Link &link);

} // namespace culift
