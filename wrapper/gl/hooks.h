/* Everything that the generated hooks, and the clauses in hooks.txt, can use. */
#pragma once

#include "wrapper/gl/boundary.h"
#include "wrapper/gl/bytes.h"
#include "wrapper/gl/groups.h"
#include "wrapper/gl/objects/hooks.h"
#include "wrapper/gl/state.h"
#include "wrapper/gl/table.h"
#include "wrapper/gl/timed_calls.h"
