# make bench       time each tool beside what a user would pick instead (needs GNU time); SIZES= and ROWS= pick some,
#                  SEED= repeats a run, COHORTS= adds tadpole-shaped.csv, YARDSTICK= adds a rival PyTorch script
# make accuracy    score the default pipeline on the real cohorts in COHORTS, and on an invented one
# make clinics     score ern-update on invented clinics, and on the cohorts in COHORTS; SEEDS= and CASES= pick some
# make oracle      write the fixtures in tests/oracle again
#
# bench and oracle use the Python that PYTHON names, or else make one of their own in .deps/. They also need R, with
# riskRegression.

.PHONY: bench accuracy clinics oracle

OWN_PYTHON := $(if $(filter file undefined,$(origin PYTHON)),.deps/python/installed)
PEER_PYTHON := $(if $(OWN_PYTHON),.deps/python/bin/python,$(PYTHON))

.deps/python/installed: tests/bench/requirements.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $<
	touch $@

# Every OpenBLAS, ours and the peers', is left to choose its own kernels.
bench: all $(OWN_PYTHON)
	@env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(PEER_PYTHON) tests/bench/bench.py

accuracy: all
	@tests/bench/accuracy.sh

clinics: all
	@python3 tests/bench/clinics.py

oracle: all $(OWN_PYTHON)
	$(PEER_PYTHON) tests/oracle/networks.py
	$(PEER_PYTHON) tests/oracle/paper.py
	$(PEER_PYTHON) tests/oracle/metrics.py
	Rscript tests/oracle/metrics_risks.R tests/oracle/metrics
