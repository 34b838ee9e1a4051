provider: openai
name: gpt-6.2-sol
