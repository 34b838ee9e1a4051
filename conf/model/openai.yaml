# OpenAI, or with model.name and model.base_url any server that speaks its API.
provider: openai
name: gpt-5
