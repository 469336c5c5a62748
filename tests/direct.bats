# These files test the preset that PRESET names, or else the default.
load helpers

@test "the direct network passes predict.bats" {
    PRESET=direct bats "$BATS_TEST_DIRNAME/predict.bats"
}

@test "the direct network passes ratios.bats" {
    PRESET=direct bats "$BATS_TEST_DIRNAME/ratios.bats"
}
