# yaml-language-server: $schema=../../suite.schema.json
name: Bike shop (TypeScript)
data: { file: ../data/questions.csv, input: question, expected: answer }
targets:
  - { name: bot, app: "./bot.ts:answer", prompts: { answer: ./answer.md } }
judges:
  - { name: correct, type: contains }
gates:
  - { score: correct, min: 0.4 }
  - { score: correct, no_regressions: true }
