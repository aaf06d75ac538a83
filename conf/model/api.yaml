_target_: grounding.models.api.Api
name: ???  # the model's name on the server
endpoint: completions  # completions or chat
base_url: null  # by default OPENAI_BASE_URL, or else OpenAI's own
key_variable: OPENAI_API_KEY  # the environment variable that holds the key
system: null
logprobs: true
samples_per_request: null  # 1 for servers that refuse `n`
concurrency: 8
retries: 6
timeout: 60
