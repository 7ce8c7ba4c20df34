# Apertium's modes into English, and the Debian package of each.
- {mode: isl-eng, package: apertium-isl-eng, languages: [is], licence: GPL}
- {mode: spa-eng, package: apertium-eng-spa, languages: [es], licence: GPL}
- {mode: cat-eng, package: apertium-eng-cat, languages: [ca], licence: GPL}
- {mode: gl-en, package: apertium-en-gl, languages: [gl], licence: unverified}
- {mode: eu-en, package: apertium-eu-en, languages: [eu], licence: unverified}
- {mode: eo-en, package: apertium-eo-en, languages: [eo], licence: unverified}
- {mode: mkd-eng, package: apertium-mkd-eng, languages: [mk], licence: unverified}
# It does not translate Cyrillic.
- {mode: hbs-eng, package: apertium-hbs-eng, languages: [hr, bs, sr-Latn], licence: unverified}
