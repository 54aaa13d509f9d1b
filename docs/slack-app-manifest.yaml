display_information:
  name: shufflewatch
  description: Reports what Spark's Adaptive Query Execution could not fix, and how to fix it
features:
  bot_user:
    display_name: shufflewatch
oauth_config:
  scopes:
    bot:
      - chat:write
      # After a timeout, these let it look for its own message instead of posting twice.
      - channels:history
      - groups:history
