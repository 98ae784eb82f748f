import { createHash, generateKeyPairSync } from 'node:crypto';
import { compileSanitizer, detectorsOf, PRESETS } from '#redaction';

const ALNUM = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';
const ALPHABETS = {
  a: ALNUM,
  h: '0123456789abcdef',
  d: '0123456789',
  u: ALNUM.slice(0, 26) + '234567',
  l: ALNUM.slice(26),
};

/** `<a36>` stands for 36 seeded characters of the alphabet `a`, so that no scanner takes this file for a leak. */
function filled(shape, seed = 0) {
  return shape.replace(/<([ahdul])(\d+)>/g, (_, kind, length, at) =>
    Array.from(
      createHash('shake256', { outputLength: Number(length) })
        .update(`${seed} ${at} ${shape}`)
        .digest(),
      (byte) => ALPHABETS[kind][byte % ALPHABETS[kind].length],
    ).join(''),
  );
}

const TOKENS = `
  age_secret_key AGE-SECRET-KEY-1<u58>; airtable_token pat<a14>.<h64>; alibaba_access_key LTAI<a20>
  anthropic_key sk-ant-api03-<a93>AA; anthropic_key sk-ant-oat01-<a40>_<a54>; artifactory_token AKCp<a69>
  atlassian_token ATATT3<a177>=<u8>; aws_access_key ASIA<u16>; aws_bedrock_key ABSKQmVkcm9ja0FQSUtleS<a100>==
  azure_client_secret <a3>8Q~<a34>; brevo_key xkeysib-<h64>-<a16>; buildkite_token bkua_<h40>
  circleci_token CCIPAT_<a22>_<h40>; clojars_token CLOJARS_<h60>; cloudflare_token cfut_<a48>; crates_io_token cio<a32>
  databricks_token dapi<h32>-2; digitalocean_token dop_v1_<h64>; discord_bot_token MT<a24>.<a6>.<a38>
  discord_webhook discord.com/api/webhooks/<d19>/<a68>; docker_token dckr_pat_<a27>; doppler_token dp.st.dev.<a43>
  dropbox_token sl.u.<a400>; duffel_token duffel_live_<a43>; dynatrace_token dt0c01.<u24>.<u64>; facebook_token EAAG<a180>
  figma_token figd_<a40>; flyio_token fm2_<a300>=; github_token ghp_<a36>; github_token ghs_<d6>_eyJ<a30>.eyJ<a90>.<a86>
  gitlab_token glpat-<a20>; gitlab_token glpat-<a50>.01.<l9>; gitlab_token glrt-t1_<a30>.<l9>; google_api_key AIza<a35>
  google_client_secret GOCSPX-<a28>; google_oauth_token ya29.<a180>; google_refresh_token 1//0<a99>
  grafana_token glsa_<a32>_<h8>; groq_key gsk_<a52>; heroku_key HRKU-AA<a58>; hubspot_token pat-na1-<h8>-<h4>-<h4>-<h4>-<h12>
  huggingface_token hf_<a34>; jwt eyJ<a17>.eyJ<a60>.<a43>; langsmith_key lsv2_pt_<h32>_<h10>; linear_key lin_api_<a40>
  mailchimp_key <h32>-us21; mailgun_key key-<h32>; mapbox_token sk.eyJ<a70>.<a22>; netlify_token nfp_<a36>
  new_relic_key NRAK-<u27>; notion_secret secret_<a43>; notion_token ntn_<d11><a35>; npm_token npm_<a36>; nuget_key oy2<l43>
  nvidia_key nvapi-<a64>; onepassword_token ops_eyJ<a300>; openai_key sk-proj-<a74>T3BlbkFJ<a74>; openrouter_key sk-or-v1-<h64>
  openshift_token sha256~<a43>; perplexity_key pplx-<a48>; pinecone_key pcsk_<a6>_<a63>; planetscale_token pscale_pw_<a43>
  postman_key PMAK-<h24>-<h34>; prefect_key pnu_<a36>; pulumi_token pul-<h40>; pypi_token pypi-AgEIcHlwaS5vcmc<a150>
  readme_key rdme_<l70>; render_key rnd_<a28>; replicate_token r8_<a37>; resend_key re_<a8>_<a24>; rubygems_key rubygems_<h48>
  sendgrid_key SG.<a22>.<a43>; sentry_token sntryu_<h64>; shippo_token shippo_live_<h40>; shopify_token shpat_<h32>
  slack_token xoxb-<d12>-<d13>-<a24>; slack_webhook hooks.slack.com/services/T<u10>/B<u10>/<a24>; sonar_token squ_<h40>
  sourcegraph_token sgp_<h16>_<h40>; square_token sq0atp-<a22>; stripe_key sk_live_<a99>; stripe_key whsec_<a32>
  supabase_key sbp_<h40>; supabase_key sb_secret_<a22>_<a8>; tailscale_key tskey-auth-<a12>-<a33>; tavily_key tvly-dev-<a32>
  teams_webhook webhook.office.com/webhookb2/<h32>@<h32>/IncomingWebhook/<h32>/<h32>; telegram_bot_token <d10>:AA<a33>
  terraform_token <a14>.atlasv1.<a67>; twilio_key SK<h32>; vault_token hvs.<a95>; vercel_token vcp_<a56>; xai_key xai-<a80>`
  .trim()
  .split(/\s*[;\n]\s*/)
  .map((row) => row.split(' '));

const login = Buffer.from(filled('deploy:<a20>')).toString('base64');
const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).trim();

const LABELLED = [
  ['aws_secret_key', 'AWS_SECRET_ACCESS_KEY=@', '<a20>/<a19>'],
  ['aws_secret_key', '{"SecretAccessKey": "@"}', '<a40>'],
  ['azure_key', 'AccountName=shop;AccountKey=@;EndpointSuffix=core.windows.net', '<a86>=='],
  ['azure_sas', 'https://a.example/b?sv=2022-11-02&sig=@', '<a43>%3D'],
  ['kubernetes_key', '    client-key-data: @', '<a400>'],
  ['basic_auth', '> Authorization: Basic @', login],
  ['basic_auth', '{"auths": {"a.example": {"auth": "@"}}}', login],
  ['bearer_token', 'curl -H "Authorization: Bearer @"', '<a32>'],
  ['url_password', 'DATABASE_URL=postgres://app:@@db.internal:5432/shop', 'hunter2'],
  ['url_password', 'redis://:@@localhost:6379', '<a16>'],
  ['url_password', 'mongodb+srv://app:@@db.example.com/shop', 'Tr0ub@dor%263'],
  ['password', 'POSTGRES_PASSWORD: @', '<a10>!<a9>'],
  ['labelled_secret', 'DD_API_KEY=@', '<h32>'],
  ['labelled_secret', "  clientSecret: '@',", '<a43>'],
  ['labelled_secret', 'TWILIO_AUTH_TOKEN = "@"', '<h32>'],
  ['labelled_secret', '\x1b[34m"api_key"\x1b[0m: \x1b[32m"@"\x1b[0m', '<a32>'],
  ['private_key', 'key = """@"""', pem],
];

const sanitize = compileSanitizer({ presets: ['secrets'] });

test('every detector has an example, and there are at least 60 families', () => {
  const labels = new Set([...TOKENS, ...LABELLED].map(([label]) => label));
  expect(labels).toEqual(new Set(detectorsOf(['secrets']).map(({ label }) => label)));
  expect(labels.size).toBeGreaterThanOrEqual(60);
});

const ESCAPES = [
  '\x1b[1;32m',
  '\x1b[K',
  '\x1b(B',
  '\\u001b[31m',
  '\\033[0m',
  '\\e[1m',
  '\\x1b[0m',
  '\\n',
  '\\x00',
  '%20',
];
const PLACES = [
  (text) => text,
  (text) => `export TOKEN="${text}"`,
  (text) => JSON.stringify({ out: `ok\n\x1b[32m${text}\x1b[0m` }),
  (text) => `${'größe 12\n'.repeat(1000)}use ${text}.\n`,
];

test.each(TOKENS)('%s %s is masked whole, in any surroundings', (label, shape) => {
  const mask = `[redacted:${label}]`;
  for (const [seed, place] of PLACES.entries())
    expect(sanitize(place(filled(shape, seed)))).toBe(place(mask));
  for (const escape of ESCAPES) expect(sanitize(`a${escape}${filled(shape)}`)).toBe(`a${escape}${mask}`);
});

test.each(LABELLED)('%s is masked in %j', (label, line, shape) => {
  const masked = line.replace('@', `[redacted:${label}]`);
  expect(sanitize(line.replace('@', filled(shape)))).toBe(masked);
  expect(sanitize(masked)).toBe(masked);
});

test('a key labels its value, and a value with no prefix and no label stays', () => {
  const value = filled('<a40>');
  expect(sanitize({ api_key: value, id: value, next_page_token: value, cache_key: value })).toEqual({
    api_key: '[redacted:labelled_secret]',
    id: value,
    next_page_token: value,
    cache_key: value,
  });
});

test.each([
  'new WebStandardStreamableHTTPServerTransport()',
  'src/UI/Views/HTTPClient/APIKeyEditorView.swift',
  'class XMLHTTPRequestToJSONRPCAdapterFactoryImp {}',
  'user@1000.service getty@tty1.service blockdev@dev-sda1.target',
  'patches/react@18.2.0.patch lodash@4.17.21.tgz',
  'const apiKey = configurationService.getApiKeyForV2Client();',
  'token: TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256',
  'npm_config_registry hf_hub_download re_compile_pattern sk_test_your_key_here',
  `GITHUB_TOKEN=ghp_${'x'.repeat(36)}`,
  '"integrity": "sha512-<a40>/LTAI<a20>/<a20>=="',
  'if (pem.startsWith("-----BEGIN PRIVATE KEY-----")) return parsePrivateKeyInformation(pem);',
])('%s is left alone by every preset', (shape) => {
  expect(compileSanitizer({ presets: PRESETS })(filled(shape))).toBe(filled(shape));
});

test.each([
  'Authorization: Bearer YOUR_ACCESS_TOKEN',
  'postgres://user:password@localhost/db',
  'postgres://postgres:postgres@db/shop',
  'mysql://root:${DB_PASSWORD}@db/shop redis://:$PASS@cache amqp://%s:%s@queue',
  'mongodb://<user>:<password>@cluster https://me:****@git.corp https://john:swordfish@example.com',
  'http://localhost:8080?to=mira@example.org',
])('the sample %s is no secret', (text) => expect(sanitize(text)).toBe(text));
