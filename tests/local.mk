# cmocka programs, run by `make check`. They get LDADD unless they name their own.
UNIT_TESTS =
# libFuzzer programs, built and run by `make fuzz`.
FUZZERS =
LDADD = libviewer.a $(VIEWER_LIBS) $(CMOCKA_LIBS)

if HAVE_TESTS
SCENE_BUILDER = tests/harness/scene.c tests/harness/scene.h

include tests/core/local.mk
include tests/probe/local.mk
include tests/memory/local.mk
include tests/loader/local.mk
include tests/sim/local.mk
include tests/vulkan/local.mk
include tests/intel/local.mk
include tests/device/local.mk
include tests/cpu/local.mk
include tests/capture/local.mk
include tests/screen/local.mk
include tests/tui/local.mk
include tests/web/local.mk
endif

check_PROGRAMS += $(UNIT_TESTS)
EXTRA_PROGRAMS += $(FUZZERS)
TESTS = $(UNIT_TESTS)

# End-to-end tests and benchmarks use an installed copy, as users do.
STAGE = $(abs_builddir)/stage
TEST_ENVIRONMENT = GPUTOP_TEST_BINDIR='$(STAGE)$(bindir)' GPUTOP_TEST_LIBDIR='$(STAGE)$(libdir)' \
	GPUTOP_TEST_WRAPPERS='$(STAGE)$(wrappersdir)' GPUTOP_TEST_BUILD='$(abs_builddir)' \
	GPUTOP_TEST_LIBEXEC='$(STAGE)$(pkglibexecdir)' PYTHONDONTWRITEBYTECODE=1
AM_TESTS_ENVIRONMENT = export $(TEST_ENVIRONMENT) GPUTOP_TEST_SOURCE='$(abs_srcdir)';
RUN_PYTEST = cd '$(abs_srcdir)' && $(TEST_ENVIRONMENT) $(PYTEST)

stage: all
	$(AM_V_at)$(MAKE) -s $(AM_MAKEFLAGS) $(check_LIBRARIES) $(check_PROGRAMS) $(check_DATA) >/dev/null
	$(AM_V_GEN)$(MAKE) -s $(AM_MAKEFLAGS) install DESTDIR='$(STAGE)' >/dev/null

# T holds pytest's arguments: make check-e2e T='tests/probe -k swap'
T = tests
# Tests mostly wait, so each core takes two.
WORKERS = $$(n=$$(nproc); echo $$((n > 8 ? 16 : 2 * n)))
ORDINARY = not compat and not release
# Status 5 means that T has no test for that stage.
check-e2e: stage
	$(AM_V_at)$(RUN_PYTEST) -m '$(ORDINARY) and not alone' -n $(WORKERS) --dist loadfile $(T); \
	together=$$?; \
	$(RUN_PYTEST) -m '$(ORDINARY) and alone' $(T); \
	case $$together$$? in 00 | 05 | 50) ;; *) exit 1 ;; esac

check-compat: stage
	$(RUN_PYTEST) -m compat $(T)

check-release: stage dist
	$(RUN_PYTEST) -m release $(T)

check-local: check-TESTS
	$(AM_V_at)test -n '$(PYTEST)' || { echo 'configure found no test tools: run scripts/deps test'; exit 1; }
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) check-e2e

# B picks benchmarks: make bench B=probe
B = *
bench: stage
	$(AM_V_at)status=0; for script in '$(abs_srcdir)'/tests/bench/bench_$(B).py; do \
		$(TEST_ENVIRONMENT) PYTHONPATH='$(abs_srcdir)/tests' $(TEST_PYTHON) "$$script" || status=1; \
	done; exit $$status

fuzzers: $(BUILT_SOURCES)
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) $(FUZZERS)

FUZZ_SECONDS = 300
fuzz:
	BUILD='$(abs_builddir)/build-fuzz' '$(srcdir)/scripts/fuzz' $(FUZZ_SECONDS)

print-lint-flags:
	@echo -I. -I$(abs_builddir) -include config.h $(DEPS_CFLAGS) $(CMOCKA_CFLAGS) $(AM_CFLAGS)

clean-local:
	rm -rf '$(STAGE)'

EXTRA_DIST += tests
# Automake also copies the build tree's folder of that name, with its objects and programs.
dist-hook:
	rm -rf '$(distdir)/tests' && cp -pR '$(srcdir)/tests' '$(distdir)/tests'
	find '$(distdir)/tests' -name node_modules -prune -exec rm -rf {} +

CLEANFILES += $(FUZZERS)

.PHONY: stage check-e2e check-compat check-release bench fuzz fuzzers print-lint-flags
