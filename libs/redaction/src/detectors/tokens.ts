import { type Candidate, type Detector, endsWord, startsWord, wholeIf } from './candidate.ts';
import { isPlaceholder, isRandom } from './randomness.ts';

const raw = String.raw;
const ALNUM = '[A-Za-z0-9]';
const HEX = '[0-9a-f]';
const BASE64 = '[A-Za-z0-9+/]';
const BASE64URL = raw`[\w-]`;
const UUID = `${HEX}{8}(?:-${HEX}{4}){3}-${HEX}{12}`;

/** Tokens that their prefix gives away. Lengths are lower bounds, since vendors lengthen their tokens. */
const DISTINCT = {
  age_secret_key: 'AGE-SECRET-KEY-(?:PQ-)?1[A-Z0-9]{58,}',
  airtable_token: raw`pat${ALNUM}{14}\.${HEX}{64}`,
  anthropic_key: `sk-ant-${BASE64URL}{16,}`,
  atlassian_token: raw`AT[AC]TT3[\w=-]{100,}`,
  aws_bedrock_key: `(?:ABSKQmVkcm9ja0FQSUtleS|bedrock-api-key-YmVkcm9jay)${BASE64}{20,}=*`,
  brevo_key: `x(?:key|smtp)sib-${HEX}{64}-${ALNUM}{16}`,
  buildkite_token: `bkua_${HEX}{40,}`,
  circleci_token: `CCI(?:PAT|PRJ)_${ALNUM}{20,}_${HEX}{40}`,
  clojars_token: 'CLOJARS_[a-z0-9]{60}',
  cloudflare_token: raw`cf(?:k|ut|at)_${ALNUM}{40,}|v1\.0-${HEX}{24}-${HEX}{146}`,
  databricks_token: raw`dapi${HEX}{32}(?:-\d)?`,
  digitalocean_token: `do[opr]_v1_${HEX}{64}`,
  discord_webhook: raw`discord(?:app)?\.com/api/webhooks/\d{17,}/${BASE64URL}{60,}`,
  docker_token: `dckr_[po]at_${BASE64URL}{27,}`,
  doppler_token: raw`dp\.(?:pt|st|sa|ct|scim|audit)\.(?:[\w-]+\.)?${ALNUM}{40,}`,
  duffel_token: `duffel_(?:test|live)_${BASE64URL}{43,}`,
  dynatrace_token: raw`dt0[cs]\d\d\.${ALNUM}{24}\.${ALNUM}{64}`,
  figma_token: `figd_${BASE64URL}{40,}`,
  flyio_token: `fo1_${BASE64URL}{43,}|fm(?:1[ar]|2)_${BASE64}{100,}=*`,
  github_token: raw`ghs_\d+_eyJ[\w.-]{30,}[\w-]|gh[pousr]_${ALNUM}{30,}|github_pat_\w{22,}`,
  gitlab_token: raw`(?:gl(?:pat|dt|rt|rtr|cbt|ptt|ft|imt|agent|oas|soat|ffct|wt)-|GR1348941)${BASE64URL}{20,}(?:(?:\.[a-z0-9]{2})?\.[a-z0-9]{9})?`,
  google_api_key: `AIza${BASE64URL}{35,}`,
  google_client_secret: `GOCSPX-${BASE64URL}{28,}`,
  google_oauth_token: raw`ya29\.(?:[a-z]\.)?${BASE64URL}{40,}`,
  grafana_token: `glc_${BASE64}{32,}=*|glsa_${ALNUM}{32}_[0-9a-fA-F]{8}`,
  groq_key: `gsk_${ALNUM}{48,}`,
  heroku_key: `HRKU-${BASE64URL}{36,}`,
  hubspot_token: raw`pat-(?:na|eu|ap)\d-${UUID}`,
  jwt: raw`eyJ${BASE64URL}{8,}\.e${BASE64URL}{2,}\.${BASE64URL}*`,
  langsmith_key: `lsv2_(?:pt|sk)_${HEX}{32}_${HEX}{10}`,
  linear_key: `lin_(?:api|oauth)_${ALNUM}{40,}`,
  mailchimp_key: raw`${HEX}{32}-us\d\d?`,
  mapbox_token: raw`sk\.eyJ${BASE64URL}{20,}\.${BASE64URL}{20,}`,
  new_relic_key: `NRAK-[A-Z0-9]{27}|NRII-${BASE64URL}{32}`,
  notion_token: `ntn_${ALNUM}{40,}`,
  npm_token: `npm_${ALNUM}{36,}`,
  nvidia_key: `nvapi-${BASE64URL}{60,}`,
  onepassword_token: raw`ops_eyJ[\w+/-]{100,}=*|A3-[A-Z0-9]{6}-[A-Z0-9]{6}-?[A-Z0-9]{5}(?:-[A-Z0-9]{5}){3}`,
  openai_key: `sk-(?:(?:proj|svcacct|admin|None)-${BASE64URL}{16,}|${ALNUM}{20}${BASE64URL}*)`,
  openrouter_key: `sk-or-v1-${HEX}{64}`,
  openshift_token: `sha256~${BASE64URL}{43}`,
  perplexity_key: `pplx-${ALNUM}{48,}`,
  pinecone_key: raw`pcsk_${ALNUM}{5,}_${ALNUM}{50,}`,
  planetscale_token: `pscale_(?:tkn|pw|oauth)_${BASE64URL}{32,}`,
  postman_key: `PMAK-${HEX}{24}-${HEX}{34}`,
  prefect_key: `pn[ub]_${ALNUM}{36,}`,
  pulumi_token: `pul-${HEX}{40}`,
  pypi_token: `pypi-AgE${BASE64URL}{50,}`,
  readme_key: 'rdme_[a-z0-9]{70}',
  rubygems_key: `rubygems_${HEX}{48}`,
  sendgrid_key: raw`SG\.${BASE64URL}{20,24}\.${BASE64URL}{40,}`,
  sentry_token: raw`sntry[ua]_${HEX}{64}|sntrys_eyJ[\w+/=]{50,}`,
  shippo_token: `shippo_(?:live|test)_${HEX}{40}`,
  shopify_token: 'shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32,}',
  slack_token: raw`(?:xoxe\.)?(?:xox[a-z]|xapp)-\d[A-Za-z0-9-]{9,}`,
  slack_webhook: raw`hooks\.slack\.com/(?:services|workflows|triggers)/[A-Za-z0-9/]{43,}`,
  sonar_token: `sq[upa]_${HEX}{40}`,
  sourcegraph_token: `sgp_(?:${HEX}{16}_|local_)?${HEX}{40}`,
  square_token: `sq0(?:atp|csp)-${BASE64URL}{22,}`,
  stripe_key: `[sr]k_(?:live|test|prod)_${ALNUM}{20,}|whsec_${BASE64}{32,}=*`,
  supabase_key: `sbp_(?:oauth_|v0_)?${HEX}{40}|sb_secret_${BASE64URL}{31,}`,
  tailscale_key: `tskey-[a-z]+-${ALNUM}{8,}-${ALNUM}{20,}`,
  tavily_key: `tvly-(?:dev-|prod-)?${ALNUM}{32,}`,
  teams_webhook: raw`webhook\.office\.com/webhookb2/[\w@-]+/IncomingWebhook/[\w/-]{32,}`,
  terraform_token: raw`${ALNUM}{14}\.atlasv1\.${BASE64URL}{60,}`,
  vault_token: raw`hv[sbr]\.${BASE64URL}{24,}`,
  xai_key: `xai-${ALNUM}{70,}`,
};

/** Shapes that names and encoded data can have too. Such a token must look random, and stand alone. */
const AMBIGUOUS = {
  alibaba_access_key: `LTAI${ALNUM}{20}`,
  artifactory_token: `AKCp${ALNUM}{69}|cmVmdGtu${ALNUM}{56}`,
  azure_client_secret: raw`[\w~.]{3}\dQ~[\w~.-]{31,34}`,
  crates_io_token: `cio${ALNUM}{32}`,
  discord_bot_token: raw`[MNO][DTjz]${BASE64URL}{22,24}\.${BASE64URL}{6}\.${BASE64URL}{27,}`,
  dropbox_token: raw`sl\.(?:u\.)?${BASE64URL}{130,}`,
  facebook_token: `EAA[A-Z]${ALNUM}{100,}`,
  google_refresh_token: `1//0${BASE64URL}{40,}`,
  huggingface_token: `(?:hf|api_org)_${ALNUM}{34,}`,
  mailgun_key: `key-${HEX}{32}`,
  netlify_token: `nf[pcoub]_${ALNUM}{36,}`,
  notion_secret: `secret_${ALNUM}{43}`,
  nuget_key: 'oy2[a-z0-9]{43}',
  render_key: `rnd_${ALNUM}{28,}`,
  replicate_token: `r8_${ALNUM}{37,}`,
  resend_key: `re_${ALNUM}{8}_${ALNUM}{24}`,
  telegram_bot_token: raw`(?:bot)?\d{8,10}:AA${BASE64URL}{33}`,
  twilio_key: `SK${HEX}{32}`,
  vercel_token: `vc[pciark]_${ALNUM}{50,}`,
};

// A GitHub or Slack token and a JWT are unmistakable even in the middle of a word.
const UNMISTAKABLE = /^(?:gh._|github_pat_|xox|xapp|eyJ)/;

function isToken(candidate: Candidate): boolean {
  return (UNMISTAKABLE.test(candidate.text) || startsWord(candidate)) && !isPlaceholder(candidate.text);
}

function isLoneToken(candidate: Candidate): boolean {
  const { text, before, after } = candidate;
  const isInLongerRun = /[\w+/]{8}[+/]$|[A-Za-z\d][_-]$/.test(before) && !text.startsWith('bot');
  return (
    isToken(candidate) && endsWord(candidate) && !isInLongerRun && !/^[+=]/.test(after) && isRandom(text)
  );
}

function detectors(patterns: Record<string, string>, test: (candidate: Candidate) => boolean): Detector[] {
  return Object.entries(patterns).map(([label, pattern]) => ({ label, pattern, confirm: wholeIf(test) }));
}

export const TOKENS: Detector[] = [
  ...detectors(
    { aws_access_key: '(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}' },
    (candidate) => isToken(candidate) && endsWord(candidate),
  ),
  ...detectors(DISTINCT, isToken),
  ...detectors(AMBIGUOUS, isLoneToken),
];
