# The experiments of the TA-ERN paper, with the default forecaster beside its models:
#     make -j -f paper.mk DATA=TADPOLE_D1_D2.csv
# Without DATA it runs on an invented cohort. QUICK=1 is a trial at a small size. See taern-cookbook(7).

HERE := $(dir $(lastword $(MAKEFILE_LIST)))

STUDY = paper
MODELS = default paper minimalrnn gru lstm lss svm constant ern no-avuc
FOLDS = $(if $(is_quick),5,20)
SPLIT = --preset paper
QUICK_TRAIN = --epochs 21 --hidden 64 --rate 0.005
FILLING = paper
FILLING_default = default

intervals = --bootstrap $(BOOTSTRAP)
MODELS_comparison = $(filter-out ern no-avuc,$(MODELS))
TABLE_comparison = --table comparison $(intervals)
MODELS_ablation = $(filter paper ern no-avuc,$(MODELS))
TABLE_ablation = --table comparison $(intervals)
TABLE_scores = $(addprefix --against ,$(filter paper,$(MODELS))) $(intervals)
TABLE_by-horizon = --by horizon --groups horizon --metrics mauc,bca,ece,brier $(intervals)
TABLE_by-change = --by changed

CURVES = reliability confidence errors threshold risk roc confusion training by-horizon
$(foreach curve,$(CURVES),$(eval MODELS_$(curve) = $$(filter default paper minimalrnn,$$(MODELS))))

include $(HERE)experiment.mk

all: $(OUT)/summary.md $(OUT)/report.html $(call figures,$(CURVES)) \
     $(call tables,demographics missing comparison $(if $(MODELS_ablation),ablation) scores by-horizon by-change classes)
	@cat $<

$(OUT)/summary.md: export SOURCE = $(or $(notdir $(DATA)),invented data)$(if $(is_quick), (quick trial))
$(OUT)/summary.md: $(OUT)/tables/scores.tsv $(HERE)summary.awk
	awk -f $(HERE)summary.awk $< >$@.part && mv $@.part $@
