# Replace this with your own tasks.
tasks:
  support:
    labels: [billing, shipping, login]
    languages: [en, de, sw, bn]
