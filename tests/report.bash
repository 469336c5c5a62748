# For the tests of ern-report.

# forecast [adni-split's flags]: a cleaned study in, forecasts of a quickly trained model out.
forecast() {
    adni-split "$@" | adni-norm | adni-fill --method forward | ern-train --epochs 3 | ern-predict --at 12,36
}

# The page's words, with a line for each row of a table and a bar between its cells.
words() {
    sed -E -e '/^<img/d' -e '/^<style/,/^<.style/d' -e 's,</t[dh]>,|,g' -e 's/<[^>]*>//g' -e 's/&#60;|&lt;/</g' "$1"
}
