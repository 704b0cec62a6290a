# Each example is a page of Acme's docs, in Markdown. A first line that starts with a slash is its path.
credential_without_browser:
  Shown:
    - "| Verb | Path |\n|-|-|\n| POST | /v1/orgs/org_1/api-keys |"
    - "`POST /v1/account/request-key`"
    - "A robot user can get a token by itself, with no browser."
    - Send your address to `POST /v1/api-keys`, and the answer holds a key.
    - "```\ncurl https://api.acme.example/oauth/token -d grant_type=password\n```"
    - "```\nacme tokens create deploy\n```"
    - You can also create API keys through the CLI.
    - "`POST {host}/v1/keys` makes one."
    - Servers use the client credentials grant.
    - Creating and deleting API tokens can be done programmatically.
    - "```\ncurl -X POST https://api.acme.example/v1/trials\n```\nThe answer:\n```\n{\"id\": 1, \"token\": \"t\"}\n```"
    - On a server you can log in without a browser.
  Doubtful:
    - "# API keys\n`POST /v1/api-keys`\n\nIt takes a dashboard session."
    - "# Authentication\nPass --manual to skip the browser."
    - "# API keys\nWith one key in hand, issuing and ending further ones is all done through the API."
    - "# Monitors\n```\ncurl https://api.example.com/oauth/token -d grant_type=client_credentials\n```"
  Unrelated:
    - "```\ncurl -X POST https://api.acme.example/v1/keys -H 'Cookie: desk=1'\n```"
    - "Renew it at `POST /token` with your refresh_token."
    - "```\nfetch('/token', {method: 'POST'})\n```"
    - "# API keys\nClick Create key, and name it."
    - "Get your token from the API console."
    - "Same-device flows need no code."
    - "```\ncurl https://api.acme.example/v1/links -d '{\"url\": \"https://shop.example/login\"}'\n```"
    - "`POST /v1/doors/{id}/keys`"
    - "`POST /books/register` adds a book."
    - "```\ncurl -X POST -H 'Authorization: Bearer K' https://api.acme.example/v1/loans\n```\n```\n{\"token\": \"t\"}\n```"
    - "```\ncurl 'https://api.acme.example/v1/books?token=KEY'\n```"
    - "```\ncurl -X POST https://api.acme.example/v1/doors/7/keys\n```"
    - Create an API key to use with the CLI.
    - Get your key from the API Keys page.
    - Here is how to get and use a key with the CLI.
    - Then send the code to `POST /oauth/token`.
    - The log has a line with /login and the word POST.
    - Keys cannot be created through the API.
    - "```\nvault token create\n```"
credential_scopes:
  Shown:
    - "# API keys\n## Permissions\nTick the boxes for the desks that it may open."
    - An API key can be scoped to one project.
    - "# Authentication\nThe scopes are `read` and `write`."
    - "# Tokens\nA token has full access unless you make it read-only."
  Doubtful:
    - "# API keys\nA secret key can access every desk."
    - "# API keys\n| Key | Reach |\n|-|-|\n| Public | Read-only access to shelves |"
    - "# Desks\nAn API key gives you access to every desk."
    - "# API keys\nGive each key the least permissions that it can do with."
    - "# Authentication\nWe check that the API key has the required permissions."
    - "# Authentication\nAn API key belongs to one desk. All calls are scoped to it."
    - "# Shelves\nThe token is read-only."
    - "# API keys\nTick the permissions that you want the key to have."
    - Send your API key, and the search is then run over whatever is in scope.
    - "# Private images\nGive a user name and an access token with the pull scope."
  Unrelated:
    - "# API conventions\n## Idempotent calls\nThe key is scoped to your API key and the route."
    - "# Shelves\n## Permissions\nOnly librarians may move a shelf to another room."
    - "# Authentication\n## Errors\nThe API key lacks a permission."
    - "Your auth token gives full access to your Bookbase account."
    - "# Help\nYour API key doesn't have permission."
    - "# Authentication\n| Status | Why |\n|-|-|\n| 403 | The key has no permission |"
    - "# API keys\nRestrict access to the API keys page."
    - Make a GitHub access token with the `repo` scope.
    - "# Authentication\nYou need permission to create API keys."
    - Give your customers API keys with their own permissions.
    - Variables are scoped to a function.
    - "/docs/integrations/custom/authentication\n# Authentication\nEnter the scopes that the other service wants."
    - "# Errors\n403: your API key has no permission for this shelf."
    - "# Authentication\nAn API key has great privileges, so hide it."
    - Make an API key and send a first read-only call.
    - "| Field | Use |\n|-|-|\n| Access key | The Bookbase access key with permission to write |"
    - "Refused calls: check that your API key has the right permissions."
    - Restrict your API keys to a range of IP addresses.
credential_lifetime:
  Shown:
    - "# Authentication\nBecause API keys do not expire, guard them."
    - "# API keys\n| Field | Use |\n|-|-|\n| expires_at | Optional. After it the API key is refused |"
    - "# Authentication\nYou get an access token. Expires after an hour."
    - Access tokens are valid for one hour.
    - "# API keys\nThey never expire."
    - "# Start\nCopy your API key. The key lasts 30 days."
    - "/docs/guides/apps\n# Build an app\nAcme access tokens are short-lived: one hour."
  Doubtful:
    - "# Authentication\nAsk for the `openid` scope. The access token expires after an hour."
    - "# Changelog\nAPI keys now expire after 90 days."
    - "# Calling\n## API keys\n- No expiration"
    - "# Authentication\nAsk for new access tokens when they expire."
    - "# Shelves\nA token expires after a week."
    - "# API keys\nThe form also asks when you want the key to expire."
    - "# Keys\nIssue one to each of your users.\n\nYour users send it.\n\nYour users can lose it.\n\nAn API key expires after a day."
  Unrelated:
    - "# API keys\nBoth keys stay valid for a week."
    - "# Authentication\nKeys expire after a day. See Idempotency."
    - "# Authentication\nThe token is single-use, and valid for 5 minutes."
    - "# API keys\nAfter a rotation, the old key stays valid for 2 hours."
    - "# Authentication\nIf your API key expires, make a new one."
    - "# Authentication\nInvitations expire after 7 days."
    - "# Cache\nCache keys expire after 5 minutes. A key can last an hour at most."
    - Registry tokens expire after 12 hours.
    - "# Lending\n## Authentication\nSend your API key. An API key is secret.\n## Keys and retries\nUse idempotency keys.\n\nKeys expire after a day."
    - Not so for making an API key, whose stored answer expires after a minute.
    - "# TTL\nGives the lifetime in seconds of a key."
    - "/docs/integrations/chat\n# Post to Chatterbox\nOpen your Chatterbox app. The access token lasts 24 hours."
    - "```\n// the API key expires after 1 day\n```"
credential_revocation:
  Shown:
    - "# Authentication\n## Deactivate API key\nThe switch at the top of the list does it at once."
    - "# Authentication\nIf your API key got out, you can regenerate it."
    - "# Authentication\nRevoke a key at any time."
    - "# Commands\n```\nacme keys revoke k1\n```"
    - To revoke an API key, open Settings.
    - "# Authentication\nTo revoke an application key, open Settings."
    - "# Tokens\nFind it in the list and click Revoke."
    - Access tokens can be revoked in the console.
    - "# Authentication\n```\nDELETE /v1/api-keys/{id}\n```"
    - "# API keys\n## Delete an API key\nPress the bin in its row, and confirm with Delete."
  Doubtful:
    - "# Authentication\nRevoke a key if it is exposed in your code."
    - "# Desks\nThe command can regenerate the API secret."
    - "# Authentication\nEach refresh invalidates the previous refresh token."
    - "# Tokens\nHelp with making, listing, and revoking tokens."
    - "# Authentication\nBe careful, and revoke unused keys."
    - "/docs/errors/refused\n# Refused\nAPI keys may be disabled by a colleague."
    - "# API keys\nA new password does not revoke your keys."
    - "# Authentication\nRotation ends the token that you had before."
    - "# Hook authentication\nRemove credentials that are not in use."
  Unrelated:
    - "# Authentication\n| Scope | Use |\n|-|-|\n| keys:write | Create or delete API keys |"
    - "# Events\n## Webhooks\nYou can regenerate the secret key at any time."
    - "# API keys\n## Delete an API key\nAPI keys cannot be deleted, so guard them well."
    - "# Auth\nRemove the saved API key with this command."
    - Delete the primary key first.
    - "# Lockers\n```\nDELETE /v1/lockers/{locker}/keys/{id}\n```"
    - "/docs/reference/chatterbox\n# Chatterbox\nOpen [the console](https://app.chatterbox.com/). Access tokens can be revoked there."
    - "# Chatterbox\nPaste your Chatterbox access token. You find it in Chatterbox.\n\nYou can regenerate the access token there."
    - "# Auth\nLogging out will remove your access token from the config file."
    - "# API keys\nThen revoke the key at the provider."
    - API keys cannot be revoked.
    - It isn't possible to revoke an API key.
    - "# API keys\nWe automatically revoke keys that leak."
    - "# Authentication\nWhen you delete a key, calls with it fail."
    - "# Example prompts\nRevoke my API key."
data_export:
  Shown:
    - "# Loans\n## Export your data\nPress the arrow above the list."
    - You can download all of your data under Settings.
    - "# acme export\nSaves every shelf to one JSON file."
    - Export the loans as CSV.
    - "# Export loan data\nPress the arrow above the list."
  Doubtful:
    - "# Loans\n## Export data\n```\nGET /v1/loans/{id}/export\n```"
    - "/docs/changelog/may\n# May\nYou can now export loans to CSV."
    - "# Chats\n## Export a chat\nExport it as JSON."
    - "# Backup\nWe copy all files to a second store as a backup."
    - "Download a shelf as jsonl."
    - On larger plans, it can be exported as CSV.
    - "# Loans\n## Exporting the data\nPress the arrow above the list."
  Unrelated:
    - Export your data from Bookbase first.
    - "# Migrate from Bookbase\nExport all your records."
    - "```\n# data export\n```"
    - Let your users export all their data.
    - Download the installer.
    - Bookbase's data export holds your old loans.
    - Large pages suit data exports.
    - Use it to feed a report, a data export or a chart.
    - "# Data processing addendum\nThe parties may agree on a data export solution."
self_serve_exit:
  Shown:
    - "# Billing\n## Cancel your plan\nThe red link at the bottom does it."
    - "/docs/learn/billing/plans\n# Plans\nTo cancel your plan:"
    - "# Billing\nUpgrades and cancelling happen in the billing portal."
    - You can close your Acme account in the settings.
    - You can delete your Acme.io account at any time.
    - "# org remove\nTo delete an organization, run this command."
    - Open the menu and press Cancel subscription.
    - "# Settings\nDelete your account, with all its shelves."
    - "# Billing\n`DELETE /v1/plan` cancels the plan."
  Doubtful:
    - "/docs/integrations/chat\n# Chat\nSelect Delete my account on your phone."
    - Deleting your account removes its shelves.
    - Request deletion of your account first.
    - "/docs/guides/pricing/desk\n# Desk\nOpen the Desk to see the Desk log.\n## Close account\nIt cannot be undone."
    - "# Workspaces\n| Right | What | Guest | Owner |\n|-|-|-|-|\n| Manage | Change settings, or delete the workspace | no | yes |"
    - You can get one more bill after you cancel your plan.
  Unrelated:
    - "# Pricing\nThe switch lets customers cancel from the portal."
    - "You can delete your account's keys."
    - "# Billing\n## Cancel your plan\nWrite to us."
    - To delete your account, contact support.
    - You can cancel a customer's subscription at any time.
    - Click Delete service account.
    - You can delete an account member.
    - We may close your account.
    - "# Bank accounts\nYou can delete an account that has no loans."
    - Ask whoever hits the Cancel subscription button why.
    - "# Topics\nYou can delete a subscription to a topic."
exit_through_support:
  Shown: ["To cancel your plan, write to us.", "To close your account, send a note to desk@acme.example."]
  Unrelated: [Contact support to delete a shelf., Close your account by contacting us or in your settings., You can delete your account yourself.]
free_start:
  Shown: ["Sign up for free.", "# Limits\n| Plan | Calls |\n|-|-|\n| Free | 60 |", "Creating an Acme account is free.", "## Free: $0 a month", "## Free\n$0", "Try it for a week, with no credit card.", You don't need a credit card., The free tier has 3 shelves., New accounts start with $5 free credit.]
  Doubtful: ["Open a free Bookbase account first.", "# Bookbase integration\nNo credit card required.", "# Loans\nOn the free plan, this call answers 403.", "# Banners\nShow a banner to people on a free plan.", "# Shelves\n| Plan | Shelves |\n|-|-|\n| Free | 0 |"]
  Unrelated:
    - "It suits billing customers from a wallet, no card required."
    - "Suppose that reader 12 leaves a free plan."
    - Use [Edge Rules](https://edge.example.net/rules). The free plan has 3 of them.
    - Use no card-shaped tiles on the page.
    - "## Self-hosted\nFree forever"
    - This works on Netlify's free plan.
    - There is no free plan.
    - No card numbers are kept on our servers.
    - Acme doesn't have a free plan.
    - Offer your customers a free plan.
card_to_start:
  Shown: [The trial requires a credit card.]
  Unrelated: ["| Plan | Small | Large |\n|-|-|-|\n| Card required | no | yes |", No credit card required., Open days never require a payment card., A credit card is required to upgrade., The trial does not require a payment method.]
paid_plans:
  Shown: [Audit logs need a paid plan., The Pro plan has 10 seats.]
  Unrelated: [There are no paid plans., You need a Slack Pro plan for this.]
charges:
  Shown: ["Paid tiers have more shelves.", "The Acme fee is taken from each loan.", "# Billing\nInvoices come each month.", Buy credits under Billing., "# Errors\n402: insufficient credits.", Ten shelves cost $4/month., You are billed for each loan.]
  Doubtful: ["| Status | Meaning |\n|-|-|\n| 402 | Out of funds |", Invoices are under Finance., Larger plans have more shelves., Let your customers buy credits.]
  Unrelated: ["# Credits\nThanks to all who helped.", "Subscribe to a topic, and end the subscription later.", "The script reads $1.", "We have plans for more shelves.", There are no fees., Each shelf holds ten books.]
spending_by_api:
  Shown: ["`get /v1/usage/total`", "Call `GET /v1/usage`.", "```\ncurl https://api.acme.example/billing/balance\n```"]
  Doubtful: ["You can read your usage through the admin API.", "`GET /v1/keys/{id}/usage`", "`GET /v1/wallets/{id}/balance`", The tool `get_usage` is free., "Check your usage with `GET /v1/desk`."]
  Unrelated: [Your usage is in the dashboard., "`POST /v1/usage` reports a reading."]
spend_cap:
  Shown: [You can set a monthly spending limit., "To keep costs down, set a usage cap for your team.", "# Billing\nSet a hard limit, and calls stop there."]
  Doubtful: ["# Readers\nSet a spending limit on each library card.", "# Billing\nYour max monthly spend is under Settings.", "# Billing\nEach account has a spending limit of $50.", "# Usage of a route\nSet a daily budget for it."]
  Unrelated: ["# Billing\nSet a budget alert.", "# Trips\nSet a budget for each trip.", Set a limit on the page size.]
test_mode:
  Shown: ["# Live and test mode\nPass a flag with each loan, and no book leaves the shelf.", "Sandbox loans are simulated.", "Keys that start with `ak_test_` charge nobody.", Calls with a test key send nothing., Add `dry_run` to a request to see what it would do.]
  Doubtful:
    - "# Webhooks\nPut the source in test mode, and send an event."
    - The playground is a sandbox environment with sample shelves.
    - Sign with your own pair in production, and not with the test key.
    - "/docs/guides/staging\n# Staging\nKeep the test key out of production."
  Unrelated: ["# Test mode\nWe do not offer one at this time, sorry.", "Bookbase provides a sandbox environment for testing.", "Buy one in test mode if available.", "The tool send_test_email shows a draft.", "Set up a test environment on your laptop.", "Call it again with `dry_run: false`.", Pass --dry-run to the installer., Dry run the jobs with api in their name., Put your Stripe test key here., Test key rotation before you need it.]
credential_step:
  "true":
    - "API keys are issued from your account."
    - "An API key (obtain it at acme.example)"
    - "You need an API key. Get one at acme.example."
    - "Open API Keys, and create a sandbox key."
    - Copy your API key from Settings.
    - Copy your API key from the dashboard.
    - Sign up, and your key is waiting.
    - No account is needed.
    - The API key is shown once when you add a desk.
    - An API key from the Acme site
    - You don't need an API key.
    - You need an API token (create one in the settings).
    - "# The Acme Reports API\nCreate a Reports API key."
    - "```\nacme tokens create first\n```"
    - "## 1. Get your API key\nPick a desk in the shop, and it is yours at once."
    - Your API secret for the calls below (made under Desk → Passes)
  "false":
    - "Create a new client using your API key."
    - "You'll get an API key, make a call, and read its answer."
    - "Our robot takes on a role, and gets temporary credentials."
    - "Sign up, and open the settings."
    - "Verify the key is active in your dashboard."
    - "Copy your webhook secret from the dashboard."
    - "Leave the block with no credential fields."
    - "Connect the shelf via OAuth."
    - "Call only the desk that you created the token for."
    - "Make sure you have your API key."
    - "We find the best price for any token."
    - "Use the refresh token to get a new access token."
    - After signup, open the first shelf.
    - Get an API key from Bookbase or Chatterbox
    - "## Get your API key\n## Call"
    - "## Next steps\nCreate narrower keys for each desk."
    - Paste your API key in Editor → Plugins.
    - After getting a token, send it with each call.
    - The sign-in page is hosted for you.
    - Learn how to create keys.
    - "`GET /v1/hours` answers without authentication."
    - Press Connect to open the shared signup form.
    - Create a GitHub access token.
    - Log in to Bookbase.
    - "# Start\n## Connect Bookbase\nOpen your Bookbase console. Copy the secret key. It lets Acme read your Bookbase shelves."
    - Make a call with your API key.
