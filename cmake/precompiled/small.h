#pragma once

#include "builds/edit/command_edits.h"
#include "builds/systems.h"
#include "code/syntax_queries.h"
#include "quick.h"
#include "rules/rule.h"
