# SIB-200 as in the paper: OPUS-MT for French, and NLLB (non-commercial) for the rest.
translators:
  french:
    kind: model
    model: Helsinki-NLP/opus-mt-fr-en
    revision: c4aed37b318c763fd177aa449b44e3b783cc6c02
    languages: [fr]
tasks:
  sib200:
    labels: [
      entertainment, geography, health, politics, science/technology, sports, travel,
    ]
    languages: [
      afr_Latn, amh_Ethi, arb_Arab, ben_Beng, deu_Latn, eng_Latn, fra_Latn, jpn_Jpan, nld_Latn,
      pol_Latn, spa_Latn, swh_Latn, tel_Telu, tur_Latn, zho_Hans,
    ]
    translators: [french, nllb]
