"""Keys in each provider's shape, made up when the tests run so that none is committed."""

import random
import string

ALPHANUMERIC = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
CAPITALS = string.ascii_uppercase + "234567"


def noise(length, alphabet=ALPHANUMERIC, seed=0):
    return "".join(random.Random(f"{length}/{seed}").choices(alphabet, k=length))


def private_key(label="RSA PRIVATE KEY", seed=0):
    body = [noise(64, seed=f"{seed}/{line}") for line in range(5)]
    return "\n".join(
        [f"-----BEGIN {label}-----", *body, noise(10) + "==", f"-----END {label}-----"]
    )


def hexa(length):
    return noise(length, HEX)


# The kind's name, then the public part of a sample, then the part to hide.
KEYS = {
    "AWS access key id": ("AKIA", noise(16, CAPITALS)),
    "AWS secret access key": ("aws_secret_access_key = ", noise(40)),
    "GitHub token": ("ghp_", noise(36)),
    "GitLab token": ("glpat-", noise(20)),
    "Slack token": ("xoxb-", f"{noise(12, string.digits)}-{noise(24)}"),
    "Slack webhook": ("hooks.slack.com/services/", f"{noise(9, CAPITALS)}/B{noise(8)}/{noise(24)}"),
    "Google API key": ("AIza", noise(35)),
    "Google OAuth secret or token": ("GOCSPX-", noise(28)),
    "Stripe live key": ("sk_live_", noise(24)),
    "Stripe test key or webhook secret": ("whsec_", noise(32)),
    "npm token": ("npm_", noise(36)),
    "PyPI token": ("pypi-AgE", noise(90)),
    "RubyGems key": ("rubygems_", hexa(48)),
    "NuGet key": ("oy2", noise(43).lower()),
    "Docker Hub token": ("dckr_pat_", noise(27)),
    "JFrog Artifactory token": ("AKCp", noise(69)),
    "Anthropic API key": ("sk-ant-api03-", noise(95)),
    "OpenAI API key": ("sk-proj-", noise(120)),
    "OpenRouter API key": ("sk-or-v1-", hexa(64)),
    "Hugging Face token": ("hf_", noise(34, string.ascii_letters)),
    "Groq API key": ("gsk_", noise(52)),
    "xAI API key": ("xai-", noise(80)),
    "Replicate token": ("r8_", noise(37)),
    "Perplexity API key": ("pplx-", noise(48)),
    "Azure storage or service bus key": ("AccountKey=", noise(86) + "=="),
    "Microsoft Entra client secret": (noise(3) + "8Q~", noise(34)),
    "Signature of a cloud storage link": ("?sv=1&sig=", noise(43) + "%3D"),
    "DigitalOcean token": ("dop_v1_", hexa(64)),
    "Alibaba Cloud access key id": ("LTAI", noise(20)),
    "Heroku token": ("HRKU-", noise(60)),
    "Netlify token": ("nfp_", noise(36)),
    "Fly.io token": ("fo1_", noise(43)),
    "HashiCorp Vault token": ("hvs.", noise(90)),
    "HCP Terraform token": (noise(14) + ".atlasv1.", noise(67)),
    "Pulumi token": ("pul-", hexa(40)),
    "Doppler token": ("dp.pt.", noise(43)),
    "1Password service account token": ("ops_eyJ", noise(250)),
    "age secret key": ("AGE-SECRET-KEY-1", noise(58, CAPITALS)),
    "Tailscale key": ("tskey-auth-", f"{noise(12)}-{noise(32)}"),
    "Databricks token": ("dapi", hexa(32)),
    "Supabase secret key or token": ("sbp_", hexa(40)),
    "PlanetScale password or token": ("pscale_pw_", noise(43)),
    "SendGrid API key": ("SG.", f"{noise(22)}.{noise(43)}"),
    "Mailgun API key": ("key-", hexa(32)),
    "Mailchimp API key": ("", hexa(32) + "-us12"),
    "Brevo API key": ("xkeysib-", f"{hexa(64)}-{noise(16)}"),
    "Twilio API key": ("SK", hexa(32)),
    "Telegram bot token": (noise(10, string.digits) + ":AA", noise(33)),
    "Discord webhook": ("discord.com/api/webhooks/1/", noise(68)),
    "Shopify token": ("shpat_", hexa(32)),
    "Square token": ("sq0atp-", noise(22)),
    "Atlassian API token": ("ATATT3", noise(186)),
    "Linear API key": ("lin_api_", noise(40)),
    "Notion token": ("ntn_", noise(46)),
    "Airtable token": ("pat", f"{noise(14)}.{hexa(64)}"),
    "Figma token": ("figd_", noise(40)),
    "Postman API key": ("PMAK-", f"{hexa(24)}-{hexa(34)}"),
    "Grafana token": ("glsa_", f"{noise(32)}_{hexa(8)}"),
    "New Relic key": ("NRAK-", noise(27, CAPITALS)),
    "Sentry token": ("sntryu_", hexa(64)),
    "SonarQube token": ("squ_", hexa(40)),
    "CircleCI token": ("CCIPAT_", f"{noise(22)}_{hexa(40)}"),
    "JSON Web Token": ("eyJ", f"{noise(30)}.eyJ{noise(50)}.{noise(43)}"),
}
