- name: cast_vote
  description: Ends the job with your vote on how well the docs served it.
  inputSchema:
    type: object
    additionalProperties: false
    required: [vote, reason]
    properties:
      vote:
        type: string
        enum: [pass, partial, fail]
        description: >-
          pass: one documented path gave a confident answer. partial: you got there by guessing or by settling
          something unclear. fail: the docs do not tell how.
      reason: {type: string, description: One or two sentences.}
      url: {type: string, description: The page that answers the job. Needed unless the vote is fail.}
      quote: {type: string, description: "A sentence or a few lines from that page, copied exactly."}
      contradicting_url: {type: string, description: "Another page that says otherwise, if you found one."}
      contradicting_quote: {type: string, description: "Its words, copied exactly."}
