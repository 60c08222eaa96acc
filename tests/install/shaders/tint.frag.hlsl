Texture2D picture : register(t0);
SamplerState smoothly : register(s1);

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    Texture2D chosen = picture;
    return chosen.Sample(smoothly, uv);
}
