/* Everything that the generated hooks, and the clauses in hooks.txt, can use. */
#pragma once

#include "wrapper/boundary.h"
#include "wrapper/bytes.h"
#include "wrapper/groups.h"
#include "wrapper/probe.h"
#include "wrapper/state.h"
#include "wrapper/table.h"
