# Who converts within WINDOW months of the LANDMARK: the default forecaster beside the focal-loss network.
#     make -j -f converter.mk DATA=ADNIMERGE.csv
# Without DATA it runs on an invented cohort. QUICK=1 is a trial at a small size. See taern-cookbook(7).

HERE := $(dir $(lastword $(MAKEFILE_LIST)))

STUDY = converter
MODELS = default focal
FOLDS = 5
LANDMARK = 12
WINDOW = 36
SPLIT = --task convert --landmark $(LANDMARK) --window $(WINDOW)
QUICK_TRAIN = --epochs 20
FILLING = default
FILL_default = --method model

TABLE_scores = $(addprefix --against ,$(filter focal,$(MODELS))) --bootstrap $(BOOTSTRAP)

include $(HERE)experiment.mk

all: $(OUT)/report.html $(call tables,converter demographics missing scores classes) \
     $(call figures,roc reliability confusion training)
	@cat $(OUT)/tables/converter.md
