#pragma once

#include "model/build_facts.h"
#include "model/files.h"
#include "model/settings.h"
#include "model/source_facts.h"
#include "program/project.h"

namespace culift {

/// Lets the sources include what configuring would write.
void assumeGeneratedFiles(const Files &files, const BuildFacts &build);
/// A place in such a file becomes the line of its template.
void moveToTemplate(const Files &files, const BuildFacts &build, Finding &finding);

/// What the toolkit's Thrust and CUB lost says nothing of a copy that the project pins, and that is not there to read.
void doubtPinnedCccl(const Project &project, std::vector<Finding> &findings);

/// Marks the sources that the build compiles only with older toolkits, and notes those that it needs and the tree
/// lacks.
void markUnknownGround(const Settings &settings, const Files &files, const Inventory &inventory,
                       const BuildFacts &build, SourceFacts &sources);

/// A file that no build covers may be given any macro, but the build knows what the files that it does cover are given.
void doubtMacrosOfBuiltFiles(const Project &project, std::vector<Finding> &findings);

} // namespace culift
