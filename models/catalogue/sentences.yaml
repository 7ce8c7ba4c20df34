# One sentence in many languages, to tell a working translator from nonsense.
# Model-written; no speaker has reviewed them.
english: My mother drinks water every day.
stems: [[mother, mom, mum], [drink, drank], [water], [day, daily, everyday]]
sentences:
  af: My ma drink elke dag water.
  am: እናቴ በየቀኑ ውሃ ትጠጣለች።
  ar: أمي تشرب الماء كل يوم.
  bg: Майка ми пие вода всеки ден.
  bn: আমার মা প্রতিদিন পানি পান করেন।
  bs: Moja majka pije vodu svaki dan.
  ca: La meva mare beu aigua cada dia.
  cs: Moje matka pije vodu každý den.
  cy: Mae fy mam yn yfed dŵr bob dydd.
  da: Min mor drikker vand hver dag.
  de: Meine Mutter trinkt jeden Tag Wasser.
  el: Η μητέρα μου πίνει νερό κάθε μέρα.
  eo: Mia patrino trinkas akvon ĉiun tagon.
  es: Mi madre bebe agua todos los días.
  et: Minu ema joob iga päev vett.
  eu: Nire amak ura edaten du egunero.
  fa: مادرم هر روز آب می‌نوشد.
  fi: Äitini juo vettä joka päivä.
  fr: Ma mère boit de l'eau tous les jours.
  gl: A miña nai bebe auga todos os días.
  he: אמא שלי שותה מים כל יום.
  hi: मेरी माँ हर दिन पानी पीती है।
  hr: Moja majka pije vodu svaki dan.
  hu: Az anyám minden nap vizet iszik.
  id: Ibu saya minum air setiap hari.
  is: Móðir mín drekkur vatn á hverjum degi.
  it: Mia madre beve acqua ogni giorno.
  ja: 私の母は毎日水を飲みます。
  kn: ನನ್ನ ತಾಯಿ ಪ್ರತಿದಿನ ನೀರು ಕುಡಿಯುತ್ತಾರೆ.
  ko: 우리 어머니는 매일 물을 마십니다.
  lt: Mano mama kiekvieną dieną geria vandenį.
  lv: Mana māte katru dienu dzer ūdeni.
  mk: Мојата мајка пие вода секој ден.
  ml: എന്റെ അമ്മ എല്ലാ ദിവസവും വെള്ളം കുടിക്കുന്നു.
  mr: माझी आई दररोज पाणी पिते.
  nl: Mijn moeder drinkt elke dag water.
  no: Moren min drikker vann hver dag.
  pl: Moja matka pije wodę każdego dnia.
  pt: A minha mãe bebe água todos os dias.
  ro: Mama mea bea apă în fiecare zi.
  ru: Моя мать пьёт воду каждый день.
  sk: Moja matka pije vodu každý deň.
  sq: Nëna ime pi ujë çdo ditë.
  sr-Latn: Moja majka pije vodu svaki dan.
  sv: Min mamma dricker vatten varje dag.
  sw: Mama yangu anakunywa maji kila siku.
  ta: என் அம்மா தினமும் தண்ணீர் குடிக்கிறார்.
  te: మా అమ్మ ప్రతి రోజు నీళ్లు తాగుతుంది.
  th: แม่ของฉันดื่มน้ำทุกวัน
  tl: Umiinom ng tubig ang aking ina araw-araw.
  tr: Annem her gün su içer.
  uk: Моя мати п'є воду щодня.
  ur: میری ماں ہر روز پانی پیتی ہے۔
  vi: Mẹ tôi uống nước mỗi ngày.
  zh: 我妈妈每天都喝水。
  zh-Hant: 我媽媽每天都喝水。
